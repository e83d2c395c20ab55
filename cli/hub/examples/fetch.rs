//! Fetches the tokenizer of the model that its argument names, and prints the folder that holds it.

fn main() -> Result<(), String> {
    let name = std::env::args().nth(1).ok_or("name a model")?;
    let fetched = cpol_hub::fetch(&name, &mut |_, _, _, _| {});
    let fetched = fetched.map_err(|error| format!("{name}: {error}"))?;
    fetched.keep().map_err(|error| error.to_string())?;
    println!("{}", fetched.folder().display());
    Ok(())
}
