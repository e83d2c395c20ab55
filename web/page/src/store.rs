//! Gives the model each message at once. Yew's own queue may wait for a timer, which never fires in
//! a page that is closing.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use cpol_model::{Message, Model};
use cpol_ui::Host;
use yew::Callback;

use crate::To;
use crate::browser::Window;

pub(crate) fn start(host: Host, redraw: Callback<()>) -> (Rc<RefCell<Model>>, To) {
    let (slot, inbox) = (
        Rc::new(OnceCell::<Rc<RefCell<Model>>>::new()),
        RefCell::new(VecDeque::new()),
    );
    let started = slot.clone();
    let to = Callback::from(move |message: Message| {
        inbox.borrow_mut().push_back(message);
        // One that the model's own work has caused waits for that to end.
        let Some(Ok(mut model)) = started.get().map(|model| model.try_borrow_mut()) else {
            return;
        };
        for next in std::iter::from_fn(|| inbox.borrow_mut().pop_front()) {
            if model.update(next) {
                redraw.emit(());
            }
        }
    });
    let model = Model::new(Rc::new(Window::new(host, to.clone())));
    (slot.get_or_init(|| Rc::new(model.into())).clone(), to)
}
