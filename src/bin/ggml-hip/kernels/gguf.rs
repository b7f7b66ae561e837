//! A GGUF file's header, as ggml reads it.

use ggml_hip_sys::wrapper::text;
use ggml_hip_sys::*;
use std::ffi::CString;
use std::path::Path;
use std::ptr::{self, NonNull};

pub struct Gguf(NonNull<gguf_context>);

pub struct TensorInfo {
    pub name: String,
    pub kind: ggml_type,
    pub shape: [i64; 4],
}

impl Gguf {
    pub fn open(path: &Path) -> Result<Gguf, String> {
        let name = CString::new(path.as_os_str().as_encoded_bytes()).map_err(|error| error.to_string())?;
        let header_only = gguf_init_params { no_alloc: true, ctx: ptr::null_mut() };
        // SAFETY: the name is a C string, and a null context asks for no tensors.
        let context = NonNull::new(unsafe { gguf_init_from_file(name.as_ptr(), header_only) });
        context.map(Gguf).ok_or_else(|| "ggml cannot read it. If it is cut short or damaged, download it again".into())
    }

    pub fn keys(&self) -> Vec<String> {
        let context = self.0.as_ptr();
        // SAFETY: the indices are below the count, and keys are C strings.
        unsafe { (0..gguf_get_n_kv(context)).map(|index| text(gguf_get_key(context, index))).collect() }
    }

    pub fn tensors(&self) -> Vec<TensorInfo> {
        let context = self.0.as_ptr();
        // SAFETY: the indices are below the count, names are C strings, and a shape has four sizes.
        unsafe {
            let describe = |index| TensorInfo {
                name: text(gguf_get_tensor_name(context, index)),
                kind: gguf_get_tensor_type(context, index),
                shape: *gguf_get_tensor_ne(context, index).cast(),
            };
            (0..gguf_get_n_tensors(context)).map(describe).collect()
        }
    }

    /// Of a list, which has a value for each layer, the first that is not zero.
    pub fn number(&self, key: &str) -> Option<f64> {
        let (context, key) = (self.0.as_ptr(), CString::new(key).ok()?);
        // SAFETY: the key exists, and each getter is called only for its own type. A list has that many values.
        unsafe {
            let index = Some(gguf_find_key(context, key.as_ptr())).filter(|index| *index >= 0)?;
            match gguf_get_kv_type(context, index) {
                GGUF_TYPE_UINT16 => Some(gguf_get_val_u16(context, index).into()),
                GGUF_TYPE_UINT32 => Some(gguf_get_val_u32(context, index).into()),
                GGUF_TYPE_INT32 => Some(gguf_get_val_i32(context, index).into()),
                GGUF_TYPE_UINT64 => Some(gguf_get_val_u64(context, index) as f64),
                GGUF_TYPE_FLOAT32 => Some(gguf_get_val_f32(context, index).into()),
                GGUF_TYPE_ARRAY if [GGUF_TYPE_UINT32, GGUF_TYPE_INT32].contains(&gguf_get_arr_type(context, index)) => {
                    let values = gguf_get_arr_data(context, index).cast::<i32>();
                    let mut values = (0..gguf_get_arr_n(context, index)).map(|at| values.add(at).read_unaligned());
                    values.find(|value| *value != 0).map(f64::from)
                }
                _ => None,
            }
        }
    }
}

impl Drop for Gguf {
    fn drop(&mut self) {
        // SAFETY: this is the context's last use.
        unsafe { gguf_free(self.0.as_ptr()) };
    }
}
