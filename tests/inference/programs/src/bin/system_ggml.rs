#[path = "../generate.rs"]
mod generate;

fn main() {
    generate::generate();
}
