//! Request bodies that are pasted, dropped or picked from a log open as a Scenario.

mod find;
mod scenario;
mod yaml;

use cpol_input::kind::Kind;
use cpol_input::shapes::scenario as key;
use cpol_prompt::Json;
use cpol_syntax::document::Node;
pub(crate) use find::{MOST_BODIES, bodies_in, is_traffic};
use scenario::{RequestScenario, parsed};
pub(crate) use scenario::{is_stand_in, without};

use crate::keeping::Document;
use crate::{Model, Origin};

impl Model {
    /// Says whether it did. `manifests` came with them.
    pub(crate) fn open_bodies(
        &mut self,
        what: &str,
        mut bodies: Vec<Json>,
        manifests: &str,
    ) -> bool {
        let is_cut = bodies.len() > MOST_BODIES;
        bodies.truncate(MOST_BODIES);
        if parsed(manifests).first(Kind::Scenario).is_some() {
            self.session.say(
                "Nothing was opened: requests make a Scenario of their own. Open them without \
                 the other one.",
            );
            return false;
        }
        let mut scenario = match self.origin() {
            _ if !manifests.is_empty() => self.scenario_under(manifests, None),
            // An example's policy is there to teach, and is nobody's own.
            Origin::Example(_) => self.scenario_under("", None),
            _ => self.scenario_in(&self.session.query.text),
        };
        if let Some((tokenizer, first)) = RequestScenario::waiting_in(&self.session.query.text)
            && bodies.len() == 1
        {
            scenario.tokenizer = tokenizer;
            bodies.insert(0, first);
        }
        let is_opened = self.open_text(what, &scenario.text(&bodies), Document::default());
        if is_opened && is_cut {
            self.session.say(format!(
                "Only the first {MOST_BODIES} requests were opened. With a time on each line, a \
                 log is replayed whole; `cpol prompts` compares all of any log."
            ));
        }
        is_opened
    }

    /// Two requests of the replayed log. The Replay stays, so that the way back gives the same run,
    /// and finds its sweep, its tuning and its sizing.
    pub(crate) fn open_pair(&mut self, pair: &[String; 2], times: Option<&[String; 2]>) {
        let bodies: Vec<Json> = pair.iter().filter_map(|it| Json::parse(it).ok()).collect();
        let (sweep, tuning) = (self.replay.sweep.take(), self.replay.tuning.take());
        let sizing = self.replay.sizing.take();
        let with_pair = |text: &str| {
            let (times, scenario) = (times.cloned(), self.scenario_in(text));
            RequestScenario { times, ..scenario }.text(&bodies)
        };
        let sweep = sweep.map(|it| it.rewritten(&with_pair).into());
        let tuning = tuning.map(|it| it.rewritten(&with_pair));
        let sizing = sizing.map(|it| it.rewritten(&with_pair));
        let text = with_pair(&self.session.query.text);
        self.open_text("The pair", &text, Document::default());
        (self.replay.sweep, self.replay.tuning, self.replay.sizing) = (sweep, tuning, sizing);
    }

    fn scenario_under(&self, manifests: &str, tenant: Option<String>) -> RequestScenario {
        RequestScenario {
            manifests: manifests.to_owned(),
            tenant,
            tokenizer: self.tokenizers.chosen().map(|kit| kit.name.clone()),
            times: None,
        }
    }

    /// With all of `text` but its Scenario.
    fn scenario_in(&self, text: &str) -> RequestScenario {
        let policy = &self.session.query.policy;
        let mut rest = without(&[Kind::Scenario], text);
        // It may have shared a document with the Scenario, or have been one of its steps.
        if let Some(policy) = policy.as_ref().filter(|it| it.exists)
            && parsed(&rest).first(Kind::CachePolicy).is_none()
            && let Ok(manifest) = cpol_session::manifest(text, policy)
        {
            rest = format!("{manifest}---\n{rest}");
        }
        self.scenario_under(&rest, policy.as_ref().map(|it| it.namespace.clone()))
    }
}

/// Whether a link with this text would give away a prompt. One that cannot be read may.
pub(crate) fn holds_prompts(text: &str) -> bool {
    let parsed = parsed(text);
    let mut has_text = false;
    let mut look = |node: &Node| {
        let is_under = |node: &Node, name| node.key().is_some_and(|key| key.text() == name);
        let is_segment = node
            .parent()
            .is_some_and(|it| is_under(it, key::SEGMENTS.name));
        has_text |=
            node.is_map() && (is_segment || node.either_spelling(key::PROMPT_TEXT.name).is_some());
    };
    let scenario = parsed.first(Kind::Scenario);
    if let Some(root) = &scenario {
        root.walk(&mut look);
    }
    let may_have = ["messages", "input", "promptText", "prompt_text"]
        .iter()
        .any(|key| text.contains(key));
    has_text || (scenario.is_none() && may_have)
}
