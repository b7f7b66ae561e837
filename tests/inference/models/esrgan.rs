//! An ESRGAN of one block, with seeded random weights. It makes no good picture, but the same one on every device.

use safetensors::Dtype;
use safetensors::tensor::TensorView;

pub fn invent() -> Vec<u8> {
    let mut layers = vec![("conv_first".to_string(), 3, 64), ("conv_last".into(), 64, 3)];
    layers.extend(["conv_body", "conv_up1", "conv_hr"].map(|name| (name.into(), 64, 64)));
    for (block, layer) in (1..=3).flat_map(|block| (1..=5).map(move |layer| (block, layer))) {
        layers.push((format!("body.0.rdb{block}.conv{layer}"), 32 + 32 * layer, if layer == 5 { 64 } else { 32 }));
    }
    let (mut random, mut tensors) = (fastrand::Rng::with_seed(1), Vec::new());
    for (name, inputs, outputs) in layers {
        // This range keeps the size of the values about the same from layer to layer.
        let weights = (0..outputs * inputs * 9).map(|_| (random.f32() - 0.5) * (1.5 / inputs as f32).sqrt());
        tensors.push((format!("{name}.weight"), vec![outputs, inputs, 3, 3], Vec::from_iter(weights)));
        tensors.push((format!("{name}.bias"), vec![outputs], vec![if outputs == 3 { 0.5 } else { 0.0 }; outputs]));
    }
    let views = tensors.iter().map(|(name, shape, values)| {
        (name, TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values)).unwrap())
    });
    safetensors::serialize(views, None).unwrap()
}
