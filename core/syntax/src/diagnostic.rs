//! What cpol has to say about its input.

use cpol_base::{limits, named_enum, results};

use crate::source::{Place, Sources, Span};

named_enum! {
    /// An error stops evaluation; a warning or a note does not.
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Severity {
        Error = "error",
        Warning = "warning",
        Note = "note",
    }
}

named_enum! {
    /// The stable name of a kind of diagnostic. The manual's page on diagnostics describes each.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Code {
        Syntax = "syntax",
        Encoding = "encoding",
        Limit = "limit",
        TabIndent = "tab-indent",
        NoBreakSpace = "no-break-space",
        SmartQuotes = "smart-quotes",
        MarkdownFence = "markdown-fence",
        HelmTemplate = "helm-template",
        LostIndentation = "lost-indentation",
        NothingUsable = "nothing-usable",
        NotAnObject = "not-an-object",
        WrongKind = "wrong-kind",
        WrongApiVersion = "wrong-api-version",
        SkippedKind = "skipped-kind",
        RepeatedKind = "repeated-kind",
        UnknownField = "unknown-field",
        MissingField = "missing-field",
        WrongType = "wrong-type",
        NeedsQuotes = "needs-quotes",
        InvalidValue = "invalid-value",
        InvalidDuration = "invalid-duration",
        InvalidName = "invalid-name",
        OutOfRange = "out-of-range",
        Conflict = "conflict",
        SecondPolicy = "second-policy",
        RepeatedTenantId = "repeated-tenant-id",
        RepeatedReplica = "repeated-replica",
        UnknownSegment = "unknown-segment",
        RepeatedKey = "repeated-key",
        MissingSeparator = "missing-separator",
        RepeatedObject = "repeated-object",
        OctalNumber = "octal-number",
        StatusIgnored = "status-ignored",
        UnboundedTimeout = "unbounded-timeout",
        UnreachableTenantHot = "unreachable-tenant-hot",
        FloorIsNoMargin = "floor-is-no-margin",
        ShortTtl = "short-ttl",
        LongTtl = "long-ttl",
        UnreachableFloor = "unreachable-floor",
        TightTimeout = "tight-timeout",
        OtherNamespace = "other-namespace",
        TargetMissed = "target-missed",
        CutOff = "cut-off",
        WrongScrape = "wrong-scrape",
        InvalidExport = "invalid-export",
        PassedOver = "passed-over",
        ThinEvidence = "thin-evidence",
        ZeroQuota = "zero-quota",
        ShadowedQuota = "shadowed-quota",
        UnusedPolicy = "unused-policy",
        MixedEviction = "mixed-eviction",
        BlockSizeMismatch = "block-size-mismatch",
        ShortPrompt = "short-prompt",
        AbsentObject = "absent-object",
        ChainMatchingOff = "chain-matching-off",
        ExpectationFailed = "expectation-failed",
        InvalidTrace = "invalid-trace",
        MoreDiagnostics = "more-diagnostics",
        TraceBlockSize = "trace-block-size",
        TraceTimeUnit = "trace-time-unit",
        OlderModel = "older-model",
        RefusedRequests = "refused-requests",
        OverloadedFleet = "overloaded-fleet",
        IdleReplicas = "idle-replicas",
        IndexAtCap = "index-at-cap",
        UntestedTtl = "untested-ttl",
        LateEvent = "late-event",
        FailedDrill = "failed-drill",
        HurtTenant = "hurt-tenant",
        LargerIndex = "larger-index",
        FutureTimestamp = "future-timestamp",
        InvalidRequest = "invalid-request",
        InvalidTokenizer = "invalid-tokenizer",
        MissingTokenizer = "missing-tokenizer",
        EstimatedTokens = "estimated-tokens",
        SkippedLines = "skipped-lines",
        AssumedOutput = "assumed-output",
        IgnoredKey = "ignored-key",
        WrongFile = "wrong-file",
        UnknownLayout = "unknown-layout",
        LeftOut = "left-out",
        TokenCount = "token-count",
        OtherModels = "other-models",
        AmbiguousBody = "ambiguous-body",
        UnknownGpu = "unknown-gpu",
        UnknownModel = "unknown-model",
        ModelTooLarge = "model-too-large",
        NotModelled = "not-modelled",
        SeveralFleets = "several-fleets",
        AssumedFleet = "assumed-fleet",
        UnusedFile = "unused-file",
        SmallTier = "small-tier",
        MostlyWarmup = "mostly-warmup",
        FarFromMeasured = "far-from-measured",
        ShortTrace = "short-trace",
        TargetOutOfReach = "target-out-of-reach",
    }
}

results! {
    /// A problem, with its place and a way out.
    pub struct Diagnostic {
        /// How grave it is.
        pub severity: Severity,
        /// What kind it is.
        #[cfg_attr(feature = "typescript", ts(type = "string"))]
        pub code: Code,
        /// Dotted, with `[0]` for an item, starting at its own object. Empty for the whole text.
        pub path: String,
        /// What is wrong.
        pub message: String,
        /// What to do about it.
        pub help: String,
        /// The name of the source, if it has one.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub file: String,
        /// From 1.
        pub line: u32,
        /// From 1, in characters.
        pub column: u32,
        /// The line of the last character.
        pub end_line: u32,
        /// Just past the last character.
        pub end_column: u32,
    }
}

/// A diagnostic before its span has been turned into lines and columns.
#[derive(Clone, Debug)]
pub struct Problem {
    pub code: Code,
    pub span: Span,
    pub path: String,
    pub message: String,
    pub help: String,
}

impl Problem {
    pub fn new(
        code: Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            code,
            span,
            path: String::new(),
            message: message.into(),
            help: help.into(),
        }
    }

    pub fn with_path(self, path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            ..self
        }
    }

    pub fn locate(self, severity: Severity, sources: &Sources) -> Diagnostic {
        let (start, end) = (sources.place(self.span.start), sources.place(self.span.end));
        self.between(severity, start, end)
    }

    /// For a file that is never held whole, and so has no spans.
    pub fn error_at(self, place: Place) -> Diagnostic {
        self.between(Severity::Error, place, place)
    }

    fn between(self, severity: Severity, start: Place, end: Place) -> Diagnostic {
        let Self {
            code,
            path,
            message,
            help,
            ..
        } = self;
        Diagnostic {
            severity,
            code,
            path,
            message,
            help,
            file: start.file.to_owned(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}

/// Which of the two layers judges the faults that the server has a backstop for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// As `kubectl apply` would: they are errors.
    Admission,
    /// As the server would: they are warnings.
    Resolution,
}

#[derive(Clone, Debug)]
pub struct Problems {
    pub layer: Layer,
    kept: Vec<(Severity, Problem)>,
    counts: [usize; 3],
}

impl Problems {
    pub fn new(layer: Layer) -> Self {
        Self {
            layer,
            kept: Vec::new(),
            counts: [0; 3],
        }
    }

    pub fn add(&mut self, severity: Severity, problem: Problem) {
        self.counts[severity as usize] += 1;
        if self.counts[severity as usize] <= limits::DIAGNOSTICS {
            self.kept.push((severity, problem));
        }
    }

    pub fn error(&mut self, problem: Problem) {
        self.add(Severity::Error, problem);
    }

    pub fn warn(&mut self, problem: Problem) {
        self.add(Severity::Warning, problem);
    }

    /// A fault that admission refuses, but that the server survives by doing what `backstop` says.
    pub fn slip(&mut self, mut problem: Problem, backstop: &str) {
        if self.layer == Layer::Admission {
            return self.error(problem);
        }
        problem.message = format!(
            "{}. Admission refuses this; if it slips past, {backstop}",
            problem.message
        );
        self.warn(problem);
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&Problem) -> bool) {
        let counts = &mut self.counts;
        self.kept.retain(|(severity, problem)| {
            let stays = is_kept(problem);
            counts[*severity as usize] -= usize::from(!stays);
            stays
        });
    }

    pub fn errors(&self) -> usize {
        self.counts[Severity::Error as usize]
    }

    /// Whether further errors would be counted but not shown.
    pub fn is_full(&self) -> bool {
        self.errors() > limits::DIAGNOSTICS
    }

    pub fn errors_mut(&mut self) -> impl Iterator<Item = &mut Problem> {
        self.kept
            .iter_mut()
            .filter(|(severity, _)| *severity == Severity::Error)
            .map(|(_, problem)| problem)
    }

    pub fn warnings_mut(&mut self) -> impl Iterator<Item = &mut Problem> {
        self.kept
            .iter_mut()
            .filter(|(severity, _)| *severity == Severity::Warning)
            .map(|(_, problem)| problem)
    }

    /// Errors first, then by position.
    pub fn locate(mut self, sources: &Sources) -> Vec<Diagnostic> {
        self.kept
            .sort_by_key(|(severity, problem)| (*severity, problem.span.start));
        self.kept
            .dedup_by(|(_, a), (_, b)| (a.span, &a.message) == (b.span, &b.message));
        if self.counts.iter().any(|count| *count > limits::DIAGNOSTICS) {
            let message = format!(
                "only the first {} diagnostics of a severity are shown",
                limits::DIAGNOSTICS
            );
            let more = Problem::new(
                Code::MoreDiagnostics,
                Span::default(),
                message,
                "Fix these to see the rest.",
            );
            self.kept.push((Severity::Note, more));
        }
        self.kept
            .into_iter()
            .map(|(severity, problem)| problem.locate(severity, sources))
            .collect()
    }
}

pub fn no_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics
        .iter()
        .all(|diagnostic| diagnostic.severity != Severity::Error)
}
