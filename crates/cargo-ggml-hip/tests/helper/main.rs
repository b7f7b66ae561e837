unsafe extern "C" {
    safe fn throw_and_print();
}

fn main() {
    std::thread::spawn(|| throw_and_print()).join().unwrap();
}
