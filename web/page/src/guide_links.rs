//! The text's problems, with links where a warning names its section of the guide.

use cpol_input::manifest::SEE_THE_GUIDE;
use cpol_syntax::diagnostic::Diagnostic;
use cpol_ui::Act;
use cpol_ui::widgets::Problems;
use yew::prelude::*;

use crate::header::manual;

pub(crate) fn problems(mut all: Vec<Diagnostic>, act: &Act) -> Html {
    let mut links: Vec<(String, String)> = Vec::new();
    for found in &mut all {
        if let Some((help, section)) = found.help.split_once(SEE_THE_GUIDE)
            && let Some(manual) = manual()
        {
            let field = found.path.rsplit('.').next().unwrap_or_default();
            let link = (
                field.to_owned(),
                format!("{manual}guide/cachepolicy/#{section}"),
            );
            links.extend(Some(link).filter(|link| !links.contains(link)));
            found.help = help.to_owned();
        }
    }
    html! {
        <>
            <Problems {all} {act} />
            if !links.is_empty() {
                <p class="help guide-links">
                    {"In the manual:"}
                    for (field, href) in links { <a {href} target="_blank">{field}</a> }
                </p>
            }
        </>
    }
}
