//! `cache`

use crate::engine::cache::Store;
use crate::engine::cache_settings::CacheSettings;
use crate::engine::error::Result;
use crate::engine::files;

/// Show the cache of compiled objects
#[derive(clap::Args)]
pub struct Options {
    /// Empty it
    #[arg(long)]
    clear: bool,
}

pub fn run(&Options { clear }: &Options) -> Result<()> {
    let settings = CacheSettings::read(&super::project::variables()?)?;
    let Some(store) = settings.dir.as_deref().map(Store::at) else {
        println!("the cache is off");
        return Ok(());
    };
    if clear {
        files::remove_dir(store.dir())?;
    }
    let sizes: Vec<u64> =
        store.files().into_iter().filter(|file| file.2.extension().is_none()).map(|file| file.1).collect();
    let mebibytes = |bytes: u64| bytes as f64 / f64::from(1 << 20);
    println!("folder: {}\nentries: {}", store.dir().display(), sizes.len());
    println!("size: {:.1} MiB of {:.0} MiB", mebibytes(sizes.iter().sum()), mebibytes(settings.limit));
    Ok(())
}
