//! All that `check` has to say of a text.

use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, Problems};
use cpol_syntax::source::{Source, Sources};
use cpol_syntax::words::quoted;

use crate::kind::KindExt;
use crate::parsed::Parsed;
use crate::program::Program;
use crate::scenario::Tokenizers;
use crate::shapes::manifest::{METADATA, NAMESPACE};
use crate::{helm, manifest};

/// Admission's verdict, and warnings of what it admits.
pub fn review(files: &[Source], tokenizers: Tokenizers) -> (Program, Vec<Diagnostic>) {
    let (sources, mut problems) = (Sources::new(files), Problems::new(Layer::Admission));
    let parsed = Parsed::read(&sources, &mut problems);
    let program = Program::of(&parsed, &sources, Some(tokenizers), &mut problems);
    manifest::warn_of_harm(&parsed, &program, &mut problems);
    if !sources.namespace.is_empty() {
        warn_of_other_namespaces(&parsed, sources.namespace, &mut problems);
    }
    let mut diagnostics = problems.locate(&sources);
    helm::name_templates(&mut diagnostics, files);
    (program, diagnostics)
}

/// kubectl refuses these, though Helm installs them.
fn warn_of_other_namespaces(parsed: &Parsed, given: &str, problems: &mut Problems) {
    let objects = parsed.objects().filter(|(kind, _)| kind.is_kubernetes());
    for written in objects.filter_map(|(_, root)| root.at(&[&METADATA, &NAMESPACE])) {
        if !["", given].contains(&written.text()) {
            let message = format!(
                "this object stays in {}, and `kubectl apply --namespace {given}` would refuse it",
                quoted(written.text())
            );
            let help = "Remove its `namespace`, or leave out `--namespace`.";
            problems.warn(written.problem(Code::OtherNamespace, message, help));
        }
    }
}
