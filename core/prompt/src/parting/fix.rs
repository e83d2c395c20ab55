//! What to change, tried out before it is offered. One difference may hide the next, so it goes on
//! mending for as long as that gains.

use cpol_syntax::words::grouped;

use super::diagnosis::Evidence;
use super::{Diagnosis, Pair, Sent, Side};
use crate::differences::words;
use crate::report::{PartingCause as Cause, PartingFix};

const MOST_STEPS: usize = 24;
/// So many may gain nothing, as when one id follows another.
const MOST_IDLE_STEPS: usize = 3;
/// In tokens. A further step that gains less is not worth its words.
const TELLING_GAIN: usize = 24;

impl Pair<'_> {
    pub(super) fn fix(&self, diagnosis: &Diagnosis, recoverable: usize) -> Option<PartingFix> {
        let noun = self.noun(diagnosis);
        let action = match (diagnosis.cause, &diagnosis.evidence) {
            (Cause::None, _) | (_, Evidence::Apart | Evidence::Truncation) => return None,
            (Cause::Content, _) => None,
            (Cause::Date | Cause::Id, _) => Some(format!("Keep the {noun} the same")),
            (_, Evidence::Clock) => Some("Have the template give a fixed date, or none".into()),
            (_, Evidence::Kwargs) => {
                Some("Send the same reasoning effort and `chat_template_kwargs` every time".into())
            }
            (Cause::Template, _) => {
                Some("Use a template that leaves earlier turns as they were".into())
            }
            (cause, _) => Some(words::fix(cause).into()),
        };
        self.applied()
            .or_else(|| Some(advice(&[action.filter(|_| recoverable > 0)?], recoverable)))
    }

    fn applied(&self) -> Option<PartingFix> {
        let (mut actions, mut best, mut shared, mut idle) = (Vec::new(), None, self.shared, 0);
        let mut next = self.step();
        for _ in 0..MOST_STEPS {
            let Some((action, requests)) = next.filter(|_| idle <= MOST_IDLE_STEPS) else {
                break;
            };
            let sent = [0, 1].map(|at| Sent {
                request: &requests[at],
                now: [self.earlier, self.later][at].now,
            });
            let [Ok(earlier), Ok(later)] =
                sent.map(|it| self.tokenizer.tokenize(it.request, it.now))
            else {
                break;
            };
            let pair = Pair::new(
                self.tokenizer,
                Side::new(sent[0], &earlier),
                Side::new(sent[1], &later),
            );
            actions.extend((!actions.contains(&action)).then_some(action));
            idle += 1;
            if pair.shared >= shared + if best.is_some() { TELLING_GAIN } else { 1 } {
                (shared, idle) = (pair.shared, 0);
                let [earlier, later] = requests.each_ref().map(|it| Some(it.body().pretty()));
                best = Some(PartingFix {
                    earlier,
                    later,
                    ..advice(&actions, shared - self.shared)
                });
            }
            next = pair.step();
        }
        best
    }
}

fn advice(actions: &[String], gain: usize) -> PartingFix {
    let tokens = if gain == 1 { "token is" } else { "tokens are" };
    let mut all = actions.to_vec();
    all.iter_mut()
        .skip(1)
        .for_each(|it| it[..1].make_ascii_lowercase());
    PartingFix {
        summary: format!(
            "{}: {} more {tokens} shared.",
            all.join("; and "),
            grouped(gain)
        ),
        gained_tokens: gain as u64,
        earlier: None,
        later: None,
    }
}
