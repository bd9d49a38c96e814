//! A server that speaks Jev's wire format, refuses more than Jev does, and answers from a script.

mod answers;
mod checks;
mod fault;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, RwLock, RwLockWriteGuard};
use std::thread;
use std::time::Duration;

use serde_json::{Map, Value, json};

pub use answers::{Asked, Said};
pub use checks::{DUMMY_KEY, input_tokens};
pub use fault::Fault;

use crate::http::{Request, Response, Server};

type Script = dyn Fn(&Asked) -> Option<Said> + Send + Sync;

#[derive(Default)]
struct Behaviour {
    scripts: Vec<Box<Script>>,
    fault: Option<Fault>,
    delay: Duration,
    most_questions: Option<usize>,
    /// Responses by request body.
    memory: Option<Mutex<HashMap<Vec<u8>, Response>>>,
}

/// Derefs to its [`Server`], for the URL and the requests that it received.
pub struct StandIn {
    server: Server,
    behaviour: Arc<RwLock<Behaviour>>,
}

impl std::ops::Deref for StandIn {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl StandIn {
    pub fn start() -> Self {
        let behaviour = Arc::default();
        Self {
            server: Server::start(handler(Arc::clone(&behaviour))),
            behaviour,
        }
    }

    pub fn start_tls() -> Self {
        let behaviour = Arc::default();
        Self {
            server: Server::start_tls(handler(Arc::clone(&behaviour))),
            behaviour,
        }
    }

    fn behaviour(&self) -> RwLockWriteGuard<'_, Behaviour> {
        self.behaviour.write().unwrap()
    }

    /// The latest script that has an answer wins.
    pub fn answer(&self, script: impl Fn(&Asked) -> Option<Said> + Send + Sync + 'static) -> &Self {
        self.behaviour().scripts.push(Box::new(script));
        self
    }

    /// Answers `probability` to each noul that holds `in_question`, if the state holds `in_state`.
    pub fn says(&self, probability: f64, in_question: &str, in_state: &str) -> &Self {
        let in_question = in_question.to_owned();
        let in_state = in_state.to_owned();
        self.answer(move |asked| {
            let is_noul = asked.question["type"] == "noul";
            if is_noul && asked.question_has(&in_question) && asked.state_has(&in_state) {
                Some(Said::Noul(probability))
            } else {
                None
            }
        })
    }

    /// Fails every request from now on. `None` mends it.
    pub fn fail(&self, fault: impl Into<Option<Fault>>) -> &Self {
        self.behaviour().fault = fault.into();
        self
    }

    pub fn take_time(&self, delay: Duration) -> &Self {
        self.behaviour().delay = delay;
        self
    }

    /// Answers a body that it has seen from memory, so that a benchmark does not time the stand-in.
    pub fn be_instant(&self) -> &Self {
        self.behaviour().memory = Some(Mutex::default());
        self
    }

    /// Acts as Experiential Labs, which takes few questions and no compression.
    pub fn limit_questions(&self, most: usize) -> &Self {
        self.behaviour().most_questions = Some(most);
        self
    }

    /// The bodies of the requests for a judgment.
    pub fn bodies(&self) -> Vec<Value> {
        self.requests()
            .iter()
            .filter(|request| request.method == "POST")
            .map(Request::json)
            .collect()
    }

    /// Every byte of every body, to search for what must not be there.
    pub fn everything_sent(&self) -> String {
        self.requests().iter().map(Request::text).collect()
    }
}

fn handler(behaviour: Arc<RwLock<Behaviour>>) -> impl Fn(&Request) -> Response + Send + Sync {
    move |request| {
        let response = behaviour.read().unwrap().respond(request);
        if request.method == "POST" {
            // The lock is not held during the wait, so that a test can change the behaviour.
            let delay = behaviour.read().unwrap().delay;
            thread::sleep(delay);
        }
        response
    }
}

impl Behaviour {
    fn respond(&self, request: &Request) -> Response {
        let Some(memory) = &self.memory else {
            return self.work_out(request);
        };
        if let Some(known) = memory.lock().unwrap().get(&request.body) {
            return known.clone();
        }
        let response = self.work_out(request);
        let mut memory = memory.lock().unwrap();
        memory.insert(request.body.clone(), response.clone());
        response
    }

    fn work_out(&self, request: &Request) -> Response {
        let valid = match checks::check(request, self.most_questions) {
            Ok(valid) => valid,
            Err(refusal) => return with_request_id(refusal),
        };
        if let Some(fault) = self.fault {
            return fault.response();
        }

        let answers = self.answers_to(&valid.body);
        let usage = json!({"input_tokens": valid.tokens, "output_tokens": 4 + 15 * answers.len()});
        let body = json!({"model": valid.model, "answers": answers, "usage": usage});
        with_request_id(Response::json(200, &body))
    }

    fn answers_to(&self, body: &Value) -> Map<String, Value> {
        let mut answers = Map::new();
        for (id, question) in body["questions"].as_object().unwrap() {
            let asked = Asked {
                id,
                question,
                state: &body["state"],
            };
            let said = self.scripts.iter().rev().find_map(|script| script(&asked));
            if let Some(answer) = answers::answer(question, said) {
                answers.insert(id.clone(), answer);
            }
        }
        answers
    }
}

fn with_request_id(response: Response) -> Response {
    let id = format!("req_{:032x}", fastrand::u128(..));
    response.header("x-typesafe-request-id", &id)
}
