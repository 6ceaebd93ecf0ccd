//! Compiles the protos with protox, so that building needs no protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    #[cfg(feature = "server")]
    compile_protos()?;
    Ok(())
}

#[cfg(feature = "server")]
fn compile_protos() -> Result<(), Box<dyn std::error::Error>> {
    let mut compiler = protox::Compiler::new(["proto"])?;
    // Source info carries the comments that reflection shows.
    compiler.include_source_info(true).include_imports(true);
    let services = ["game", "engine", "analysis", "tournament"];
    compiler.open_files(services.map(|service| format!("chainreaction/v1/{service}_service.proto")))?;
    compiler.open_file("chainreaction/v1/error.proto")?;

    let out_dir = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out_dir.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    let mut messages = tonic_prost_build::Config::new();
    messages.btree_map(["."]).prost_path("crate::api::wire");
    tonic_prost_build::configure().compile_fds_with_config(compiler.file_descriptor_set(), messages)?;
    Ok(())
}
