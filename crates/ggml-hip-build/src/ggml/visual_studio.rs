//! The flags of a target that CMake has written for Visual Studio, whose generator lists no commands.

/// Visual Studio's names for sets of instructions, and the flags that they stand for.
const INSTRUCTIONS: [(&str, &str); 4] = [
    ("StreamingSIMDExtensions42", "/arch:SSE4.2"),
    ("AdvancedVectorExtensions", "/arch:AVX"),
    ("AdvancedVectorExtensions2", "/arch:AVX2"),
    ("AdvancedVectorExtensions512", "/arch:AVX512"),
];

/// As on a command line. `project` is the text of a `.vcxproj`; without this configuration, its first counts.
pub fn flags_in(project: &str, configuration: &str) -> Option<String> {
    let groups = || project.split("<ItemDefinitionGroup").skip(1);
    let condition = format!("=='{}|", configuration.to_lowercase());
    let is_wanted = |group: &&str| group.split('>').next().is_some_and(|tag| tag.to_lowercase().contains(&condition));
    let compiler = element(groups().find(is_wanted).or(groups().next())?, "ClCompile")?;
    let value = |name| element(compiler, name).unwrap_or_default();
    let defines =
        value("PreprocessorDefinitions").split(';').filter(|it| !it.is_empty()).map(|define| format!("-D{define}"));
    let instructions = INSTRUCTIONS.iter().filter(|(name, _)| *name == value("EnableEnhancedInstructionSet"));
    let others = instructions.map(|(_, flag)| *flag).chain([value("AdditionalOptions")]).map(String::from);
    Some(Vec::from_iter(defines.chain(others)).join(" "))
}

fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}
