//! `rules/questions.toml`, with a project's overrides.

use std::fmt;

use indexmap::IndexMap;
use jev_client::Question;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use workspace::config::TomlFile;
use workspace::{Feature, Problem};

use crate::template::{Template, TemplateError};
use crate::thresholds::Thresholds;

/// Each question's name in the file, which is also its id in a request and in the ledger.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionId {
    // The edit guard, and the classification of its rules.
    BreaksRule,
    LineBreaksRule,
    StillBreaksRule,
    TurnBreaksRule,
    TurnStillBreaksRule,
    VisibleInADiff,

    // The other hooks.
    StillNeeded,
    ClaimsSuccess,
    Destroys,

    // The merge gate.
    Hold,
    MatchesBrief,
    Sensitive,
    WeakensTests,
    OutOfScope,
    Risk,

    // CI triage and reviewer selection.
    Flaky,
    Infra,
    #[serde(rename = "real-regression")]
    RealRegression,
    WorthDispatching,

    // The planner.
    StrongerPlan,
    Finalizer,
    Completeness,
    Feasibility,
    RiskCoverage,
    NeedsAnotherPass,
    StandsAloneSolo,
    StandsAlone,
    Dispute,

    /// One that a project added to the merge gate.
    #[serde(untagged)]
    Own(String),
}

impl fmt::Display for QuestionId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

type Templates = IndexMap<QuestionId, Template>;

const BUILT_IN: &str = include_str!("../../../../rules/questions.toml");

const THRESHOLDS_KEY: &str = "thresholds";
const QUESTIONS_KEY: &str = "questions";

/// What starts the header of each question's table.
const QUESTION_HEADER: &str = "\n[questions.";

#[derive(Deserialize)]
struct BuiltIn {
    /// Left untyped, so that a project's can be laid over them.
    thresholds: Value,
    #[serde(default)]
    questions: IndexMap<Feature, Templates>,
}

impl BuiltIn {
    /// The thresholds, and this feature's questions. A hook has no use for the rest of the file.
    fn of(feature: Feature) -> Self {
        let mut tables = BUILT_IN.split(QUESTION_HEADER);
        let mut text = tables.next().unwrap_or_default().to_owned();
        for table in tables.filter(|table| table.split('.').next() == Some(feature.key())) {
            text.push_str(QUESTION_HEADER);
            text.push_str(table);
        }
        toml::from_str(&text).expect("a test parses the built-in questions")
    }

    fn into_templates(self) -> Templates {
        self.questions.into_values().next().unwrap_or_default()
    }
}

fn built_in(feature: Feature) -> Templates {
    BuiltIn::of(feature).into_templates()
}

/// One feature's questions, and the thresholds.
#[derive(Debug, Clone)]
pub struct Questions {
    templates: Templates,
    pub thresholds: Thresholds,
    /// Whether any of the wording is the project's own.
    pub(crate) is_reworded: bool,
}

impl Questions {
    /// `file` is a project's `jev.toml`. Every wrong override in it is reported, whichever feature
    /// it is for, and the built-in value stands.
    pub fn of(feature: Feature, file: &TomlFile, problems: &mut Vec<Problem>) -> Self {
        let built_in = BuiltIn::of(feature);
        let mut questions = Self {
            thresholds: file.table(&[THRESHOLDS_KEY], &built_in.thresholds, problems),
            templates: built_in.into_templates(),
            is_reworded: false,
        };
        let overrides: IndexMap<Feature, Templates> =
            file.table(&[QUESTIONS_KEY], &json!({}), problems);
        for (owner, templates) in overrides {
            for (id, template) in templates {
                match merge(owner, &id, template) {
                    Ok(merged) if owner == feature => {
                        questions.templates.insert(id, merged);
                        questions.is_reworded = true;
                    }
                    Ok(_) => {}
                    Err(error) => {
                        let keys = [QUESTIONS_KEY, owner.key(), &id.to_string()];
                        problems.push(file.problem_at(&keys, &error.to_string()));
                    }
                }
            }
        }
        questions
    }

    pub fn are_overridden_in(file: &TomlFile) -> bool {
        file.has(THRESHOLDS_KEY) || file.has(QUESTIONS_KEY)
    }

    /// With no project's overrides.
    pub fn built_in(feature: Feature) -> Self {
        Self::of(feature, &TomlFile::default(), &mut Vec::new())
    }

    pub(crate) fn use_built_in_wording(&mut self, feature: Feature) {
        self.templates = built_in(feature);
    }

    /// Panics on another feature's question, which any test of this feature shows.
    pub fn get(&self, id: &QuestionId) -> &Template {
        &self.templates[id]
    }

    /// The question as it stands, under its own id.
    pub fn ask(&self, id: &QuestionId) -> (String, Question) {
        (id.to_string(), self.get(id).question())
    }

    /// In the file's order, and then the project's own.
    pub fn all(&self) -> impl Iterator<Item = (&QuestionId, &Template)> {
        self.templates.iter()
    }
}

fn merge(feature: Feature, id: &QuestionId, written: Template) -> Result<Template, TemplateError> {
    match built_in(feature).get(id) {
        Some(base) => written.over(base.clone()),
        None if feature == Feature::MergeGate => written.over(Template::default()),
        None => Err(TemplateError::NoSuchQuestion),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::thresholds::Band;

    #[test]
    fn every_built_in_question_is_valid_and_has_an_id_of_its_own() {
        let whole: BuiltIn = toml::from_str(BUILT_IN).unwrap();
        for (feature, templates) in &whole.questions {
            assert!(built_in(*feature).keys().eq(templates.keys()));
        }
        for (id, template) in whole.questions.values().flatten() {
            assert_eq!(template.validate(), Ok(()), "{id}");
            assert!(!matches!(id, QuestionId::Own(_)), "{id}");
        }
    }

    #[test]
    fn the_band_includes_its_edges() {
        let band = Questions::built_in(Feature::MergeGate).thresholds.band;
        assert_eq!(
            [0.3, 0.31, 0.69, 0.7].map(|probability| band.of(probability)),
            [Band::No, Band::Unsure, Band::Unsure, Band::Yes]
        );
    }
}
