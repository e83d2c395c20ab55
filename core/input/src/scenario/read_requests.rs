//! Turns a Scenario's requests into tokens as it is read.

use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_base::cost::{Cost, bytes, work};
use cpol_prompt::{Fault, Request, Tokenizer};
use cpol_server::lookup::MAX_TEXT_BYTES;
use cpol_server::message::TextFault;
use cpol_syntax::diagnostic::{Code, Layer, Problem, Problems, Severity};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::words::quoted;
use xxhash_rust::xxh3::xxh3_64;

use super::budget::Budget;
use super::json::{json_of, node_at};
use super::pairs::{Asked, Pairs};
use super::payload::SentTokens;
use super::real_tokens::RealTokens;
use super::requests::{ReadRequests, Requests, Tokenizers};
use super::{Form, LookupStep, Payload, Piece, Prompt, ReportStep, Shorthand, Step};
use crate::settings;
use crate::shapes::{manifest, scenario as key, server};

pub(super) struct RequestReader {
    /// `None` if it could not be had, which has been reported.
    tokenizer: Option<Tokenizer>,
    /// The server's, if that tokenizes text.
    text_block_size: Option<usize>,
    /// By [`RealTokens::number`].
    asked: Vec<Arc<Asked>>,
    /// For the first tokens of each segment, its latest ones and when they were last made.
    latest: Vec<(Instant, Arc<RealTokens>)>,
}

fn problem(code: Code, place: &Node, fault: Fault) -> Problem {
    node_at(place, &fault.path).problem(code, fault.message, fault.help)
}

fn choose(
    host: Tokenizers,
    scenario: &Fields,
    problems: &mut Problems,
) -> Result<Tokenizer, Problem> {
    let place = |property| {
        scenario
            .get(property)
            .or_else(|| scenario.get(&manifest::KIND))
    };
    let about = |property, code, Fault { message, help, .. }| match place(property) {
        Some(node) => node.problem(code, message, help),
        None => Problem::new(code, cpol_syntax::source::Span::default(), message, help),
    };
    let name = scenario.text(&key::TOKENIZER).trim();
    let found = (host.find)(name);
    let found = found.map_err(|fault| about(&key::TOKENIZER, Code::InvalidTokenizer, fault))?;
    let tokenizer = found.unwrap_or_else(Tokenizer::estimate);
    // Admission runs nothing, so nothing of it rests on the tokens.
    if tokenizer.is_estimate() && problems.layer == Layer::Resolution {
        let (severity, code, fault) = if name.is_empty() {
            let help = "For the model's own, name it in `tokenizer`.";
            let fault = Fault::new("the requests' tokens are estimated", help);
            (Severity::Note, Code::EstimatedTokens, fault)
        } else {
            let message = format!(
                "{} is not loaded, so the tokens are estimated",
                quoted(name)
            );
            let fault = Fault::new(message, "Load that tokenizer, or hand in its files.");
            (Severity::Warning, Code::MissingTokenizer, fault)
        };
        problems.add(severity, about(&key::TOKENIZER, code, fault));
    }
    if let Some(doubt) = tokenizer
        .doubt()
        .filter(|_| problems.layer == Layer::Resolution)
    {
        problems.add(
            Severity::Note,
            about(&key::TOKENIZER, Code::EstimatedTokens, doubt),
        );
    }
    match scenario.get(&key::CHAT_TEMPLATE) {
        Some(template) => (host.with_template)(&tokenizer, template.text())
            .map_err(|fault| about(&key::CHAT_TEMPLATE, Code::InvalidTokenizer, fault)),
        None => Ok(tokenizer),
    }
}

impl RequestReader {
    pub(super) fn start(
        host: Tokenizers,
        scenario: &Fields,
        problems: &mut Problems,
    ) -> Box<dyn ReadRequests> {
        let tokenizes = scenario.object(&server::SERVER).flag(&server::TOKENIZES);
        Box::new(Self {
            tokenizer: choose(host, scenario, problems)
                .map_err(|it| problems.error(it))
                .ok(),
            text_block_size: tokenizes.then(|| settings::read(scenario).block_size),
            asked: Vec::new(),
            latest: Vec::new(),
        })
    }

    /// `Ok(None)` past a limit, or with no tokenizer.
    fn tokenize(
        &mut self,
        segment: Option<Arc<str>>,
        request: Request,
        place: &Node,
        budget: &mut Budget,
    ) -> Result<Option<Arc<RealTokens>>, Fault> {
        let Some(tokenizer) = self.tokenizer.as_ref().filter(|_| budget.refusal.is_none()) else {
            return Ok(None);
        };
        let (now, number) = (budget.clock, self.asked.len());
        let tokenized = tokenizer.tokenize(&request, now)?;
        let length = (tokenized.text.len() + tokenized.ids.len()) as u64;
        let cost = Cost {
            work: work::RENDERING + length * work::ENCODING_A_BYTE,
            bytes: length * bytes::REQUEST_BYTE,
        };
        budget.spend(cost, place);
        let mut ids = tokenized.ids.clone();
        if let Some((first, mark)) = ids
            .first_mut()
            .zip(self.mark_of(segment.is_some(), &request))
        {
            *first ^= mark;
        }
        let real = Arc::new(RealTokens { number, ids });
        self.asked.push(Arc::new(Asked {
            segment,
            request,
            now,
            tokenized,
        }));
        self.latest.push((now, real.clone()));
        Ok(Some(real))
    }

    /// `first` is the number of the segment's first tokens.
    fn renew(&mut self, first: usize, place: &Node, budget: &mut Budget) -> Result<(), Fault> {
        let (made, real) = &mut self.latest[first];
        let is_due = *made != budget.clock && budget.refusal.is_none();
        let Some(tokenizer) = self.tokenizer.as_ref().filter(|_| is_due) else {
            return Ok(());
        };
        *made = budget.clock;
        let last = self.asked[real.number].clone();
        let text = tokenizer.text(&last.request, budget.clock)?;
        budget.spend(Cost::work(work::RENDERING + text.len() as u64), place);
        if text != last.tokenized.text
            && let Some(real) =
                self.tokenize(last.segment.clone(), last.request.clone(), place, budget)?
        {
            self.latest[first].1 = real;
        }
        Ok(())
    }

    /// What sets the blocks of a segment apart, if its model or its salt is not the first one's.
    fn mark_of(&self, is_segment: bool, request: &Request) -> Option<u32> {
        let first = self.asked.first().filter(|_| is_segment)?;
        request.apart_from(&first.request)?;
        let scope = format!("{:?}", (request.model(), request.salt()));
        Some(xxh3_64(scope.as_bytes()) as u32 | 1)
    }

    /// A template that has failed once may take as long to fail again, for each request.
    fn give_up(&mut self, place: &Node, fault: Fault, problems: &mut Problems) {
        self.tokenizer = None;
        problems.error(problem(Code::InvalidRequest, place, fault));
    }
}

impl Piece {
    fn of(name: Arc<str>, real: Arc<RealTokens>) -> Self {
        Self {
            name,
            length: real.ids.len() as u32,
            real: Some(real),
        }
    }
}

impl ReadRequests for RequestReader {
    fn add(
        &mut self,
        piece: &mut Piece,
        body: &Node,
        budget: &mut Budget,
        problems: &mut Problems,
    ) {
        let request = match Request::new(json_of(body)) {
            Ok(request) => request,
            Err(fault) => return problems.error(problem(Code::InvalidRequest, body, fault)),
        };
        match self.tokenize(Some(piece.name.clone()), request, body, budget) {
            Ok(Some(real)) => {
                for remark in self.asked[real.number].request.remarks() {
                    problems.add(remark.severity, problem(remark.code, body, remark.fault));
                }
                *piece = Piece::of(piece.name.clone(), real);
            }
            Ok(None) => {}
            Err(fault) => self.give_up(body, fault, problems),
        }
    }

    fn bring_up_to_date(
        &mut self,
        piece: &mut Piece,
        place: &Node,
        budget: &mut Budget,
        problems: &mut Problems,
    ) {
        if let Some(first) = piece.real.as_ref().map(|real| real.number) {
            if let Err(fault) = self.renew(first, place, budget) {
                self.give_up(place, fault, problems);
            }
            *piece = Piece::of(piece.name.clone(), self.latest[first].1.clone());
        }
    }

    fn add_text(
        &mut self,
        lookup: &mut LookupStep,
        text: &Node,
        budget: &mut Budget,
        problems: &mut Problems,
    ) {
        let Some(block_size) = self.text_block_size.filter(|_| budget.refusal.is_none()) else {
            return;
        };
        // Token ids come before text.
        if lookup.payload.sent_tokens().count > 0 {
            return;
        }
        if text.text().len() > MAX_TEXT_BYTES {
            lookup.text = Some(TextFault::TooLong);
            return;
        }
        lookup.text = Some(TextFault::Template);
        let request = Request::from_user(text.text());
        let real = match request.and_then(|it| self.tokenize(None, it, text, budget)) {
            Ok(Some(real)) => real,
            Ok(None) => return,
            Err(fault) => {
                budget.spend(Cost::work(work::FAILED_RENDERING), text);
                return problems.warn(text.problem(
                    Code::InvalidRequest,
                    fault.message,
                    fault.help,
                ));
            }
        };
        let prompt = Prompt(vec![Piece::of(key::PROMPT_TEXT.name.into(), real)]);
        budget.add_blocks(prompt.length() / block_size as u64, text);
        let blocks = lookup.payload.blocks();
        lookup.payload = Arc::new(if blocks.has_chain_arrays() || blocks.exact.is_some() {
            let tokens = SentTokens::new(prompt.tokens(usize::MAX), block_size);
            lookup.payload.with_tokens(tokens)
        } else {
            Payload::from_shorthand(Shorthand {
                prompt,
                block_size,
                form: Form::Tokens,
            })
        });
    }

    fn finish(
        self: Box<Self>,
        setup: &[ReportStep],
        steps: &[Step],
        block_size: usize,
    ) -> Arc<dyn Requests> {
        let tokenizer = self.tokenizer.unwrap_or_else(Tokenizer::estimate);
        Arc::new(Pairs::of(tokenizer, &self.asked, setup, steps, block_size))
    }
}
