//! whisper-rs with its own Vulkan backend beside ours. The last argument says which comes first.

mod speech;

use ggml_hip_whisper::Order;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    ggml_hip_whisper::register_with(if arguments[3] == "vulkan" { Order::VulkanFirst } else { Order::HipFirst });
    println!("{}", ggml_hip_whisper::check());
    speech::print(&arguments[1], &arguments[2]);
}
