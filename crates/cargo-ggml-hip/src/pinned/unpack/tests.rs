use super::*;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

/// A `.conda` package. A content that starts with `->` makes a link.
fn package(folder: &Path, entries: &[(&str, &str)]) -> PathBuf {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o755);
        header.set_entry_type(if content.starts_with("->") { EntryType::Symlink } else { EntryType::Regular });
        header.set_size(if content.starts_with("->") { 0 } else { content.len() as u64 });
        match content.strip_prefix("->") {
            Some(target) => tar.append_link(&mut header, name, target).unwrap(),
            None => tar.append_data(&mut header, name, content.as_bytes()).unwrap(),
        }
    }
    let path = folder.join("a.conda");
    let mut zip = zip::ZipWriter::new(File::create(&path).unwrap());
    zip.start_file("pkg-a.tar.zst", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&compress_to_vec(&tar.into_inner().unwrap()[..], CompressionLevel::Uncompressed)).unwrap();
    zip.finish().unwrap();
    path
}

#[test]
fn only_what_the_recipe_keeps_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let entries =
        [("lib/libz.so.1.3", "code"), ("lib/libz.so.1", "->libz.so.1.3"), ("lib/libz.a", ""), ("LICENSE", "free")];
    let keep = [
        Keep::Runtime { pattern: "lib/libz.so.1*", soname: "libz.so.1", licence: "LICENSE" },
        Keep::Tree { from: "lib", pattern: "*.so.*", to: "lib64" },
    ];
    let root = folder.path().join("root");
    unpack(&package(folder.path(), &entries), &keep, &root).unwrap();
    let describe = |name: String| {
        let path = root.join(&name);
        format!("{name} {} {}", fs::read_to_string(&path).unwrap(), path.is_symlink())
    };
    let expected = [
        "lib64/libz.so.1 code true",
        "lib64/libz.so.1.3 code false",
        "runtime-sources/libz.so.1 code false",
        "runtime-sources/licences/libz.so.1 free false",
    ];
    assert_eq!(Vec::from_iter(files::names(&root, "**/*").into_iter().map(describe)), expected);
}

#[test]
fn a_missing_file_and_a_full_disk_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let package = package(folder.path(), &[("bin/lld", "code")]);
    let error = |keep| unpack(&package, &[keep], folder.path()).unwrap_err().to_string();
    assert!(error(Keep::File("bin/clang-*", "clang")).ends_with("a.conda has no bin/clang-*"));
    files::link("/dev/full", &folder.path().join("lld")).unwrap();
    assert!(error(Keep::File("bin/lld", "lld")).contains("free some disk space"));
}
