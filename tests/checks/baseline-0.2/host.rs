#[repr(C)]
struct Light { power: f32, colour: [f32; 3], near: f32, far: f32 }
#[repr(C)]
struct Range { flag: bool, low: f32, high: f32 }
enum Op { Open = 1, Read = 7, Close = 3 }
