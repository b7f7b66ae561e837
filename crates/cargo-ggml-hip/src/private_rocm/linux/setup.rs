//! The order of set-up: plan, announce, download, unpack, try out, record.

use std::fs;

use super::apt::Apt;
use super::entry::Entry;
use super::packages::{self, Groups, Package};
use super::store::Store;
use super::{Needs, build_machine, output_of, removal, unpack};
use crate::disk::{self, human_size};
use crate::engine::error::{Error, Result};

/// Room for the package index and apt's caches of it.
const INDEX_BYTES: u64 = 200_000_000;

/// Makes the root hold `wanted` as well as what it has, and returns all that it then holds.
pub fn install(store: &Store, needs: Needs, mut wanted: Groups, entry: Entry) -> Result<Groups> {
    let _lock = store.lock()?;
    wanted.extend(store.recorded_groups());
    if store.complete_groups().as_ref() == Some(&wanted) && store.holds(needs.packages) {
        return Ok(wanted);
    }
    build_machine::check_tools()?;
    if !store.downloads().exists() {
        disk::check_room(&store.folder, INDEX_BYTES)?;
    }

    eprintln!("Reading Debian's index of packages...");
    let apt = Apt::with_index(&store.downloads(), needs.major)?;
    apt.check_names(needs.packages)?;
    let plan = Plan::new(&apt, &store.status(), &wanted, needs.packages)?;
    let download_bytes: u64 = plan.packages.iter().map(Package::download_bytes).sum();
    let unpacked_bytes: u64 = plan.packages.iter().map(Package::unpacked_bytes).sum();
    eprintln!(
        "{} the private ROCm {} ({}) in {}: {} packages of Debian {}, {} to download, {} on disk.",
        if plan.extends { "Extending" } else { "Setting up" },
        apt.rocm_major,
        wanted.iter().map(|group| group.name()).collect::<Vec<_>>().join(", "),
        store.folder.display(),
        plan.packages.len(),
        apt.suite(),
        human_size(download_bytes),
        human_size(unpacked_bytes),
    );
    match (plan.extends, store.complete_groups()) {
        (true, _) => {}
        // It is replaced after the download; say now if it cannot be.
        (false, Some(_)) => removal::check_unused(&store.root())?,
        // What an interrupted set-up left is of no use, and must not count against the free space.
        (false, None) => store.discard_root()?,
    }
    let archives: Vec<_> = plan.packages.iter().map(|package| apt.archive(package)).collect();
    let downloaded: u64 = archives.iter().filter_map(|archive| fs::metadata(archive).ok()).map(|file| file.len()).sum();
    disk::check_room(&store.folder, (download_bytes + unpacked_bytes).saturating_sub(downloaded))?;

    // A complete root stays usable until everything is downloaded.
    apt.download(&plan.names)?;
    if !plan.extends {
        store.discard_root()?;
    }
    store.begin(&wanted)?;
    unpack::unpack(&archives, &store.root(), plan.clang_major)?;
    output_of(entry.command(&store.root(), "hipcc".as_ref()).arg("--version")).map_err(|error| {
        Error::new(format!("the private ROCm in {} does not work: {error}", store.folder.display()))
    })?;
    store.finish(&plan.packages)?;
    removal::remove_tree(&store.downloads())?;
    Ok(wanted)
}

struct Plan {
    /// What apt is asked for.
    names: Vec<String>,
    /// What has to be unpacked, largest first so that the threads finish together.
    packages: Vec<Package>,
    clang_major: u32,
    /// Whether the packages add to the present root, rather than make a new one.
    extends: bool,
}

impl Plan {
    fn new(apt: &Apt, status: &str, groups: &Groups, more: &[String]) -> Result<Plan> {
        let installed = Package::parse_all(status);
        let installed_clang = installed.iter().find(|it| it.name() == "hipcc").and_then(Package::clang_dependency);
        let clang_major = installed_clang.map_or_else(|| apt.clang_of_hipcc(), Ok)?;
        let names: Vec<String> =
            groups.iter().flat_map(|group| group.packages(clang_major)).chain(more.to_vec()).collect();
        // apt would gladly put the rocBLAS of one ROCm beside the HIP of another.
        let is_same_rocm = status.is_empty() || packages::rocm_major(&installed) == Some(apt.rocm_major);
        match if is_same_rocm { apt.resolve(status, &names)? } else { None } {
            Some(mut packages) => {
                packages.sort_by_key(|package| std::cmp::Reverse(package.unpacked_bytes()));
                Ok(Plan { names, packages, clang_major, extends: !status.is_empty() })
            }
            None if status.is_empty() => bail!("apt plans to upgrade or remove packages in an empty root"),
            None => {
                eprintln!(
                    "Debian {} has moved on too far to extend the private ROCm, so it is made anew.",
                    apt.suite()
                );
                Plan::new(apt, "", groups, more)
            }
        }
    }
}
