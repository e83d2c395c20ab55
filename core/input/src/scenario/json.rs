//! A request's body as JSON, from YAML or JSON.

use cpol_prompt::Json;
use cpol_syntax::document::{Node, Style};

/// A bare word is text unless JSON has it too, so `content: no` says "no" and not false.
pub fn json_of(node: &Node) -> Json {
    let text = || Json::Text(node.text().to_owned());
    if node.is_map() {
        let entries = node.entries();
        Json::Object(
            entries
                .map(|it| (it.key.to_owned(), json_of(&it.value)))
                .collect(),
        )
    } else if node.is_list() {
        Json::List(node.items().map(|item| json_of(&item)).collect())
    } else if node.is_null() {
        Json::Null
    } else if node.style() != Style::Plain {
        text()
    } else {
        match node.text() {
            "true" | "True" => Json::Bool(true),
            "false" | "False" => Json::Bool(false),
            number if number.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
                Json::parse(number).unwrap_or_else(|_| text())
            }
            _ => text(),
        }
    }
}

/// The node at a path such as `messages[0].content`, or the last one on the way that is written.
pub(super) fn node_at<'a>(body: &Node<'a>, path: &str) -> Node<'a> {
    let mut node = body.clone();
    for hop in path.split(['.', '[', ']']).filter(|hop| !hop.is_empty()) {
        let item = hop.parse().ok().and_then(|at| node.items().nth(at));
        match item.or_else(|| node.written(hop)) {
            Some(next) => node = next,
            None => break,
        }
    }
    node
}
