//! The Replay view's layout.

use cpol_core::playground::{Job, TraceChoice};
use cpol_core::replay::Workload;
use cpol_core::words::grouped;
use yew::prelude::*;

use super::{Export, Message, Replay, Run, charts, overview, sweep, texts};
use crate::lookup::{self, Focus};
use crate::page::{self, compare, header};
use crate::session::{Act, Action, Session};
use crate::widgets::{Select, button, problems, send, value_of};

const ASSUMPTIONS: [&str; 5] = [
    "The gateway follows the server's top replica, and otherwise goes round-robin.",
    "Each engine keeps an LRU cache, and reports new blocks and evictions at once, with none lost.",
    "Engines do not report blocks that they reuse, as vLLM by default does not, unless reportReuse is set.",
    "Pressure is unfinished requests over maxConcurrency, reported every 10 s. Requests never queue.",
    "All replicas share one tenant, model and hash scheme.",
];

impl Replay {
    pub fn view(&self, session: &Session, page: &Callback<page::Message>, act: &Act) -> Html {
        let to = page.reform(page::Message::Replay);
        let is_outdated = self.run.as_ref().is_some_and(|run| run.texts != texts(session));
        let current = self.run.as_ref().and_then(|run| run.results.first()).filter(|_| !is_outdated);
        html! {
            <div class="replay">
                <div class="introduction">
                    <h2>{"Replay traffic under this policy"}</h2>
                    <p>{"Drop in a trace in Mooncake's JSON Lines format, or pick a synthetic workload. This measures cache reuse and balance. It does not predict latency."}</p>
                </div>
                {self.toolbar(session, page, &to)}
                {self.failure.as_ref().map(|failure| html! { <p class="stale-mark" role="alert">{failure}</p> })}
                {problems(current.map_or(&session.diagnostics, |result| &result.diagnostics), act)}
                <div class={classes!("outcome", is_outdated.then_some("stale"))}>
                    if is_outdated { <p class="stale-mark">{"Stale: the policy, the fleet or the baseline has changed. Run it again."}</p> }
                    {self.run.as_ref().and_then(|run| self.results(run, &to, act))}
                </div>
                {sweep::card(self, session, &to, act)}
                <div class="card">
                    <h2 class="eyebrow">{"What the model assumes"}</h2>
                    <ul class="assumptions">{for ASSUMPTIONS.iter().map(|assumption| html! { <li>{*assumption}</li> })}</ul>
                </div>
            </div>
        }
    }

    fn toolbar(&self, session: &Session, page: &Callback<page::Message>, to: &Callback<Message>) -> Html {
        let mut options: Vec<_> = Workload::ALL
            .iter()
            .map(|workload| (workload.to_string(), workload.title().to_owned()))
            .collect();
        options.extend(self.file.as_ref().map(|file| ("file".to_owned(), file.name())));
        let value =
            if let TraceChoice::Workload(workload) = &self.trace { workload.as_str() } else { "file" };
        let file = self.file.clone();
        let on_pick = to.reform(move |name: String| {
            Workload::from_name(&name)
                .map(Message::UseWorkload)
                .or_else(|| file.clone().map(Message::UseFile))
                .unwrap_or(Message::Run)
        });
        let doing = self.remote.job.as_ref().map(|job| match job {
            Job::Sweep { .. } => "Sweeping",
            Job::Explain { .. } => "Replaying up to the request",
            _ => "Replaying",
        });
        html! {
            <div class="toolbar">
                <Select label="Traffic" {value} {options} {on_pick} />
                <label class="button">{"Open a trace"}<input type="file" class="unseen" onchange={header::on_file(to.reform(Message::UseFile))} /></label>
                {compare::pin_button(session, page)}
                {if doing.is_some() { button("Cancel", "", to, Message::Cancel) } else { button("Run", "primary", to, Message::Run) }}
                if let Some(doing) = doing { <label class="progress">{doing}<progress max="1" value={self.progress.to_string()} /></label> }
            </div>
        }
    }

    fn results(&self, run: &Run, to: &Callback<Message>, act: &Act) -> Option<Html> {
        let mut results =
            run.results.iter().map(|result| result.summary.as_ref().zip(result.analysis.as_ref()));
        let (current, baseline) = (results.next()??, results.next().flatten());
        let (timeline, period) = (&current.1.timeline, self.period.unwrap_or(0));
        let oninput = to.reform(|event: InputEvent| Message::Point(value_of(&event).parse().unwrap_or(0)));
        let when = charts::clock(timeline.get(period)?.end_seconds);
        Some(html! {
            <>
                {overview::overview(current, baseline)}
                <div class="card">
                    <div class="section-head">
                        <h2 class="eyebrow">{"Over time"}</h2><span class="help">{"Pick a moment to see one of its requests."}</span>
                        {button("Download JSON", "", to, Message::Download(Export::Json))}
                        {button("Download CSV", "", to, Message::Download(Export::Csv))}
                    </div>
                    {charts::over_time(current.1, baseline.map(|(_, analysis)| analysis), self.period, &to.reform(Message::Explain))}
                    <div class="moment">
                        <input type="range" aria-label="Moment" aria-valuetext={when.clone()} min="0" max={(timeline.len() - 1).to_string()} value={period.to_string()} {oninput} />
                        <button type="button" onclick={send(to, Message::Explain(period))}>{format!("Explain a request at {when}")}</button>
                    </div>
                </div>
                {self.request(to, act)}
                {overview::breakdown(current)}
            </>
        })
    }

    fn request(&self, to: &Callback<Message>, act: &Act) -> Option<Html> {
        let outcome = self.explained.as_ref()?;
        let lookup = outcome.lookup.as_ref()?;
        let (to, act) = (to.clone(), act.clone());
        let act = Callback::from(move |action| match action {
            Action::SelectLane(lane) => to.emit(Message::SelectLane(lane)),
            other => act.emit(other),
        });
        Some(html! {
            <div class="request">
                <h2>{format!("Request {}, at +{}", grouped(lookup.step + 1), lookup.at)}</h2>
                {lookup::explained(outcome, &Focus { lane: self.lane.as_deref(), filter: None, always_details: true }, &act)}
            </div>
        })
    }
}
