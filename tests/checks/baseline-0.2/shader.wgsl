struct Light { power: f32, colour: vec3f, near: f32, far: f32 }
struct Range { flag: u32, high: f32, low: f32 }
