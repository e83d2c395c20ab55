//! Where a component sends what the user does to the page as a whole.

pub(crate) type To = yew::Callback<cpol_model::Message>;
