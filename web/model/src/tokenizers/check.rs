//! Tries a tokenizer's files in a worker.

use cpol_prompt::Fault;
use cpol_traffic::Trace;
use serde::{Deserialize, Serialize};

use super::Kit;
use super::Toolbox;
use crate::job::{Job, Worker};

#[derive(Serialize, Deserialize)]
pub(crate) struct CheckJob(pub Kit);

impl Job for CheckJob {
    const WORKER: Worker = Worker::Tokenizers;
    type Output = Option<Fault>;

    fn kits(&self) -> &[Kit] {
        std::slice::from_ref(&self.0)
    }

    fn run(&self, _: &Trace, tools: &Toolbox, _: &mut dyn FnMut(f64)) -> Option<Fault> {
        let tokenizer = tools.load(&self.0);
        (tokenizer.and_then(|it| it.encoder().encode("Hello, world.", true))).err()
    }
}
