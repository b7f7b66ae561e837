pub mod bench;
pub mod cache;
pub mod demo;
pub mod doctor;
pub mod exec;
pub mod test;
pub mod vendor;
