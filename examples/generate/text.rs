//! Text to tokens and back.

use super::Result;
use std::path::Path;
use tokenizers::Tokenizer;

/// What SmolLM2's chat template puts first.
const SYSTEM_MESSAGE: &str = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";

pub struct Text(Tokenizer);

impl Text {
    pub fn load(folder: &Path) -> Result<Text> {
        let path = folder.join("tokenizer.json");
        let unreadable = |cause| format!("cannot read {}: {cause}. Delete it and fetch it again", path.display());
        let mut tokenizer = Tokenizer::from_file(&path).map_err(unreadable)?;
        // A file that was saved after training keeps the settings of its batches.
        tokenizer.with_padding(None).with_truncation(None)?;
        Ok(Text(tokenizer))
    }

    /// Unless `raw`, the prompt becomes the user's turn of a chat in the ChatML format.
    pub fn encode(&self, prompt: &str, raw: bool) -> Result<Vec<u32>> {
        if raw {
            return Ok(self.0.encode(prompt, true)?.get_ids().to_vec());
        }
        if self.0.token_to_id("<|im_start|>").is_none() {
            return Err("this model does not use the ChatML format. Pass --raw, with the prompt in its own".into());
        }
        let turn = |role, message| format!("<|im_start|>{role}\n{message}<|im_end|>\n");
        let chat = turn("system", SYSTEM_MESSAGE) + &turn("user", prompt) + "<|im_start|>assistant\n";
        Ok(self.0.encode(chat, false)?.get_ids().to_vec())
    }

    /// Gives the text that each token adds. A token may end inside a character, which then waits for its rest.
    pub fn decoder(&self) -> impl FnMut(u32) -> Result<String> {
        let mut stream = self.0.decode_stream(true);
        move |token| Ok(stream.step(token)?.unwrap_or_default())
    }
}
