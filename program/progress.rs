//! A progress bar on standard error, where that is a terminal.

use indicatif::{ProgressBar, ProgressStyle};

/// Shows that the case at `index` is running until the result is dropped, which makes room for other output.
pub fn show(case: &str, index: usize, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:20}] {pos}/{len} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(total as u64).with_style(style.progress_chars("# ")).with_position(index as u64 + 1);
    bar.set_message(case.to_owned());
    bar
}
