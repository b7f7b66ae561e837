//! Changes the type of a tensor in a graph that is already described, past the checks of ggml's constructors.

use super::graph::{Contents, Graph, Role, Tensor};
use super::types::{self, FLOATS};
use crate::ggml_type;

impl Graph {
    /// Gives `owner`, which is no view, and all its views another type. `None` means that their layout is not one of
    /// that type, and that the graph must be dropped.
    ///
    /// An input keeps its values between the float types, and is zeros otherwise. The reference keeps its own type, and
    /// only has its values rounded.
    pub fn retype(&self, owner: Tensor, kind: ggml_type) -> Option<()> {
        assert!(!self.has_memory && self.owner(owner) == owner);
        let old = self.fields(owner).type_;
        if self.role == Role::Tested {
            let mut sharing = self.tensors().into_iter().filter(|&tensor| self.owner(tensor) == owner);
            sharing.try_for_each(|tensor| self.lay_out(tensor, kind))?;
        }
        let (stored, size) = (self.fields(owner).type_, self.size(owner));
        for (_, contents) in self.inputs.borrow_mut().iter_mut().filter(|(input, _)| *input == owner) {
            let original: Contents = std::mem::replace(contents, Box::new(move |_| vec![0; size]));
            if FLOATS.contains(&old) && FLOATS.contains(&kind) {
                *contents = Box::new(move |random| {
                    let rounded = types::encode(kind, &types::decode(old, &original(random)));
                    types::encode(stored, &types::decode(kind, &rounded))
                });
            }
        }
        Some(())
    }

    fn lay_out(&self, tensor: Tensor, kind: ggml_type) -> Option<()> {
        let mut fields = self.fields(tensor);
        let (old, new) = (types::traits(fields.type_), types::traits(kind));
        let convert = |bytes: usize| {
            let elements = bytes / old.type_size * old.blck_size as usize;
            elements.is_multiple_of(new.blck_size as usize).then(|| types::size_of(kind, elements))
        };
        let has_dense_rows = fields.nb[0] == old.type_size && fields.ne[0] % new.blck_size == 0;
        if !has_dense_rows && (old.is_quantized || new.is_quantized) {
            return None;
        }
        fields.nb[0] = if has_dense_rows { new.type_size } else { convert(fields.nb[0])? };
        for bytes in fields.nb[1..].iter_mut().chain([&mut fields.view_offs]) {
            *bytes = convert(*bytes)?;
        }
        fields.type_ = kind;
        // SAFETY: the tensor is of this context, nothing borrows it, and it has no memory that could be too small.
        unsafe { *self.pointer(tensor) = fields };
        Some(())
    }
}
