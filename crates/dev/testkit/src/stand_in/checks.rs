//! What the stand-in refuses, in the service's order: path, key, encoding and size, schema, the
//! rules that get a 400, model, tokens.

use jev_client::tokens;
use serde_json::{Map, Value};

use super::fault::{Fault, detail, missing_field, typed};
use crate::http::{Request, Response};

/// The stand-in takes any key that starts with this.
pub const DUMMY_KEY: &str = "dummy-jev-key";

const LARGEST_BODY: usize = 32 << 20;
const DEEPEST_NESTING: usize = 64;
const MOST_TOKENS_FOR_ONE_QUESTION: usize = 32_000;

pub(super) struct Valid {
    pub body: Value,
    pub model: &'static str,
    pub tokens: usize,
}

/// Whom the stand-in acts as for one request.
#[derive(Clone, Copy, PartialEq)]
enum Service {
    TypeSafe,
    Experiential,
    OpenRouter,
    Vercel,
}

pub(super) fn check(request: &Request, most_questions: Option<usize>) -> Result<Valid, Response> {
    let service = match request.path.as_str() {
        "/v1/systemone" if most_questions.is_some() => Service::Experiential,
        "/v1/systemone" => Service::TypeSafe,
        "/api/v1/systemone" => Service::OpenRouter,
        "/typesafe/v1/systemone" => Service::Vercel,
        _ => return Err(Fault::NotFound.response()),
    };
    if request.method != "POST" {
        return Err(detail(405, "Method Not Allowed".into()));
    }
    check_key(request)?;
    let body = read_body(request, service)?;

    let questions = check_schema(request, &body)?;
    if most_questions.is_some_and(|most| questions.len() > most) {
        return Err(invalid());
    }
    for (id, question) in questions {
        check_question(id, question, &body)?;
    }

    let name = body["model"].as_str().unwrap_or_default();
    let Some(model) = resolve_model(service, name) else {
        let message = format!("Unknown model: {name}");
        return Err(typed(400, "api_usage_error", &message));
    };
    let tokens = count_tokens(service, &body["state"], questions)?;
    Ok(Valid {
        body,
        model,
        tokens,
    })
}

fn invalid() -> Response {
    Fault::InvalidRequest.response()
}

fn check_key(request: &Request) -> Result<(), Response> {
    match request.header("authorization") {
        None => Err(Fault::NoKey.response()),
        Some(value) if value.starts_with(&format!("Bearer {DUMMY_KEY}")) => Ok(()),
        Some(_) => Err(Fault::BadKey.response()),
    }
}

fn read_body(request: &Request, service: Service) -> Result<Value, Response> {
    // Only TypeSafe documents compression, so the others are taken to refuse it.
    let knows_encoding = match request.header("content-encoding") {
        None => true,
        Some(encoding) => encoding == "gzip" && service == Service::TypeSafe,
    };
    if !knows_encoding || request.header("content-type") != Some("application/json") {
        return Err(Fault::BadEncoding.response());
    }
    if request.body.len() > LARGEST_BODY {
        return Err(Fault::BodyTooLarge.response());
    }
    // A BOM, bad UTF-8 and a lone surrogate all fail here.
    match serde_json::from_slice(&request.body) {
        Ok(body) if depth(&body) <= DEEPEST_NESTING => Ok(body),
        _ => Err(invalid()),
    }
}

fn depth(value: &Value) -> usize {
    let deepest_child = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        _ => None,
    };
    match deepest_child {
        Some(below) => below + 1,
        None => 0,
    }
}

fn is_content(value: &Value) -> bool {
    value.is_string() || value.is_object() || value.is_array()
}

fn has_only(value: &Value, known: &[&str]) -> bool {
    let Some(fields) = value.as_object() else {
        return false;
    };
    fields.keys().all(|key| known.contains(&key.as_str()))
}

/// Returns the questions.
fn check_schema<'a>(
    request: &Request,
    body: &'a Value,
) -> Result<&'a Map<String, Value>, Response> {
    if !body["model"].is_string() {
        return Err(missing_field(&["model"], body));
    }
    if !is_content(&body["state"]) {
        return Err(missing_field(&["state"], body));
    }
    let questions = match body["questions"].as_object() {
        Some(questions) if !questions.is_empty() => questions,
        _ => return Err(missing_field(&["questions"], body)),
    };
    if !has_only(body, &["model", "state", "questions"]) {
        return Err(invalid());
    }

    // Parsing keeps only the last of two questions with one id.
    let count_questions = |json: &str| json.matches("\"instructions\":").count();
    if count_questions(&request.text()) != count_questions(&body.to_string()) {
        return Err(invalid());
    }
    Ok(questions)
}

/// What can be wrong with a question's criteria.
enum BadCriteria {
    Shape,
    Rule(String),
}

fn check_question(id: &str, question: &Value, body: &Value) -> Result<(), Response> {
    let kind = question["type"].as_str().unwrap_or_default();
    if !is_content(&question["instructions"]) {
        return Err(missing_field(
            &["questions", id, kind, "instructions"],
            body,
        ));
    }
    if !(1..=256).contains(&id.len()) {
        return Err(detail(400, "Question key cannot be empty.".into()));
    }
    if !has_only(question, &["type", "instructions", "criteria"]) {
        return Err(invalid());
    }

    let checked = match kind {
        "noul" => check_noul(id, question),
        "choice" => check_choice(id, &question["criteria"]),
        "score" => check_score(&question["criteria"]),
        _ => return Err(invalid()),
    };
    checked.map_err(|fault| match fault {
        BadCriteria::Shape => missing_field(&["questions", id, kind, "criteria"], body),
        BadCriteria::Rule(message) => detail(400, message.into()),
    })
}

fn check_noul(id: &str, question: &Value) -> Result<(), BadCriteria> {
    let criteria = &question["criteria"];
    let has_both_sides = has_only(criteria, &["true", "false"])
        && is_content(&criteria["true"])
        && is_content(&criteria["false"]);
    if has_both_sides {
        return Ok(());
    }
    if !criteria.is_null() {
        return Err(BadCriteria::Shape);
    }
    if question["instructions"] == "" {
        let rule = format!("Noul question must have criteria or instructions: {id}");
        return Err(BadCriteria::Rule(rule));
    }
    Ok(())
}

fn check_choice(id: &str, criteria: &Value) -> Result<(), BadCriteria> {
    let options = criteria.as_object().ok_or(BadCriteria::Shape)?;
    let is_description = |value: &Value| value.is_null() || is_content(value);
    if !options.values().all(is_description) {
        return Err(BadCriteria::Shape);
    }
    if options.is_empty() {
        let rule = format!("Choice question must have at least one choice: {id}");
        return Err(BadCriteria::Rule(rule));
    }
    if options.len() > 255 {
        let rule = "Too many choices. Must have at most 255 choices.";
        return Err(BadCriteria::Rule(rule.to_owned()));
    }
    Ok(())
}

fn check_score(criteria: &Value) -> Result<(), BadCriteria> {
    let levels = criteria.as_array().ok_or(BadCriteria::Shape)?;
    if levels.is_empty() || !levels.iter().all(is_content) {
        return Err(BadCriteria::Shape);
    }
    if levels.len() > 10 {
        let rule = "Too many score levels. Must have at most 10 levels.";
        return Err(BadCriteria::Rule(rule.to_owned()));
    }
    Ok(())
}

/// The model that answers to this name. Each service has its own spellings.
fn resolve_model(service: Service, name: &str) -> Option<&'static str> {
    match service {
        Service::TypeSafe | Service::Experiential => match name {
            "jev-latest" | "jev-preview" | "jev-1.14.0" => Some("jev-1.14.0"),
            "jev-1.13.0" => Some("jev-1.13.0"),
            _ => None,
        },
        Service::OpenRouter => match name {
            "~typesafe/jev-latest" | "jev-latest" | "typesafe/jev-1.14" => {
                Some("typesafe/jev-1.14-20261014")
            }
            "typesafe/jev-1.13" | "jev-1.13" => Some("typesafe/jev-1.13-20260917"),
            _ => None,
        },
        Service::Vercel => match name {
            "typesafe-ai/jev" => Some("typesafe-ai/jev"),
            _ => None,
        },
    }
}

/// What a request is billed for. The ids of its questions and the keys around them are free.
pub fn input_tokens(body: &Value) -> usize {
    let questions = body["questions"]
        .as_object()
        .into_iter()
        .flat_map(Map::values);
    let asked: usize = questions.map(tokens_of_question).sum();
    tokens::REQUEST_OVERHEAD + tokens::value(&body["state"]) + asked
}

fn tokens_of_question(question: &Value) -> usize {
    let mut size = 7 + tokens::value(&question["instructions"]);
    if !question["criteria"].is_null() {
        size += tokens::value(&question["criteria"]);
    }
    size
}

fn count_tokens(
    service: Service,
    state: &Value,
    questions: &Map<String, Value>,
) -> Result<usize, Response> {
    let state = tokens::REQUEST_OVERHEAD + tokens::value(state);
    let mut total = state;
    for question in questions.values() {
        let size = tokens_of_question(question);
        if state + size > MOST_TOKENS_FOR_ONE_QUESTION {
            return Err(Fault::TooManyTokens.response());
        }
        total += size;
    }

    let most = match service {
        Service::Experiential => 32_000,
        _ => 64_000,
    };
    if total > most {
        return Err(Fault::TooManyTokens.response());
    }
    Ok(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r#"{"model":"jev-latest","state":"s","questions":{"q":{"type":"noul","instructions":"i"}}}"#;

    fn status(body: &str) -> u16 {
        let request = Request {
            method: "POST".to_owned(),
            path: "/v1/systemone".to_owned(),
            headers: vec![
                ("Authorization".to_owned(), format!("Bearer {DUMMY_KEY}")),
                ("Content-Type".to_owned(), "application/json".to_owned()),
            ],
            body: body.into(),
        };
        status_of(&request, None)
    }

    fn status_of(request: &Request, most_questions: Option<usize>) -> u16 {
        match check(request, most_questions) {
            Err(Response::Whole { status, .. }) => status,
            _ => 200,
        }
    }

    #[test]
    fn only_typesafe_takes_gzip() {
        let compressed = |root: &str| Request {
            method: "POST".to_owned(),
            path: format!("{root}/v1/systemone"),
            headers: vec![
                ("Authorization".to_owned(), format!("Bearer {DUMMY_KEY}")),
                ("Content-Type".to_owned(), "application/json".to_owned()),
                ("Content-Encoding".to_owned(), "gzip".to_owned()),
            ],
            body: GOOD.into(),
        };
        assert_eq!(status_of(&compressed(""), None), 200);
        assert_eq!(status_of(&compressed(""), Some(32)), 415);
        assert_eq!(status_of(&compressed("/api"), None), 415);
        assert_eq!(status_of(&compressed("/typesafe"), None), 415);
    }

    #[test]
    fn it_refuses_what_the_service_refuses_and_more() {
        assert_eq!(status(GOOD), 200);
        for (from, to, expected) in [
            (r#""s""#, "null", 422),
            (r#""s""#, r#""s","user":"u""#, 400),
            (r#""s""#, r#""\ud800""#, 400),
            (r#""s""#, &format!("\"{}\"", "1".repeat(32_000)), 400),
            (r#""i""#, r#""i","true":"t""#, 400),
            (r#""i""#, r#""i","criteria":{"true":"t"}"#, 422),
            (
                r#""i"}"#,
                r#""i"},"q":{"type":"noul","instructions":"j"}"#,
                400,
            ),
            (r#""q""#, r#""""#, 400),
            ("noul", "boolean", 400),
            (r#""noul""#, r#""score","criteria":["a",null]"#, 422),
            (r#""noul""#, r#""choice","criteria":{}"#, 400),
            ("jev-latest", "jev-1.13", 400),
            ("{\"model", "\u{feff}{\"model", 400),
        ] {
            assert_eq!(status(&GOOD.replacen(from, to, 1)), expected, "{to:.60}");
        }
    }
}
