//! Enters the tree through the system's bubblewrap, which some distributions allow where they forbid other programs.

use std::ffi::OsStr;
use std::process::Command;

use super::output_of;
use super::view::Step;

pub fn works() -> bool {
    output_of(Command::new("bwrap").args(["--dev-bind", "/", "/", "true"])).is_ok()
}

pub fn command(steps: &[Step], program: &OsStr) -> Command {
    let mut command = Command::new("bwrap");
    let top = std::path::Path::new("/");
    for step in steps {
        match step {
            Step::Folder(at) if at.as_os_str().is_empty() => continue,
            Step::Folder(at) => command.arg("--tmpfs").arg(top.join(at)),
            Step::Bind { source, at, read_only } => {
                command.arg(if *read_only { "--ro-bind" } else { "--dev-bind" }).arg(source).arg(top.join(at))
            }
            Step::Link { target, at } => command.arg("--symlink").arg(target).arg(top.join(at)),
        };
    }
    for step in steps {
        if let Step::Folder(at) = step {
            command.arg("--remount-ro").arg(top.join(at));
        }
    }
    // No --die-with-parent: on Ctrl-C it would kill the program before it has cleaned up.
    command.arg("--").arg(program);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_sealed_after_they_are_filled() {
        let bind = Step::Bind { source: "/cache/usr/bin".into(), at: "usr/bin".into(), read_only: true };
        let command = command(&[Step::Folder("".into()), Step::Folder("usr".into()), bind], "--odd".as_ref());
        let arguments: Vec<_> = command.get_args().map(|argument| argument.to_str().unwrap()).collect();
        let expected = "--tmpfs /usr --ro-bind /cache/usr/bin /usr/bin --remount-ro / --remount-ro /usr -- --odd";
        assert_eq!(arguments.join(" "), expected);
    }
}
