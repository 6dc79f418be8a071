//! The `oddsmith` command.

#[global_allocator]
static ALLOCATOR: oddsmith::cli::Counting = oddsmith::cli::Counting;

fn main() {
    oddsmith::cli::main(&Vec::from_iter(std::env::args_os()));
}
