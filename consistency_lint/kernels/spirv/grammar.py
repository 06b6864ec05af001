"""The names of SPIR-V's numbers. Those of graphics and of single vendors are mostly left out, and go by number."""


def _numbered(text: str) -> dict[int, str]:
    """As an enum of C's counts."""
    names, number = {}, -1
    for word in text.split():
        name, _, given = word.partition("=")
        number = int(given) if given else number + 1
        names[number] = name
    return names


def name_of(names: dict[int, str], number: int) -> str:
    return names.get(number, f"#{number}")


OPCODES = _numbered("""
    Nop Undef SourceContinued Source SourceExtension Name MemberName String Line Extension=10 ExtInstImport ExtInst
    MemoryModel=14 EntryPoint ExecutionMode Capability TypeVoid=19 TypeBool TypeInt TypeFloat TypeVector TypeMatrix
    TypeImage TypeSampler TypeSampledImage TypeArray TypeRuntimeArray TypeStruct TypeOpaque TypePointer TypeFunction
    TypeEvent TypeDeviceEvent TypeReserveId TypeQueue TypePipe TypeForwardPointer ConstantTrue=41 ConstantFalse Constant
    ConstantComposite ConstantSampler ConstantNull SpecConstantTrue=48 SpecConstantFalse SpecConstant
    SpecConstantComposite SpecConstantOp Function=54 FunctionParameter FunctionEnd FunctionCall Variable=59
    ImageTexelPointer Load Store CopyMemory CopyMemorySized AccessChain InBoundsAccessChain PtrAccessChain ArrayLength
    GenericPtrMemSemantics InBoundsPtrAccessChain Decorate MemberDecorate DecorationGroup GroupDecorate
    GroupMemberDecorate VectorExtractDynamic=77 VectorInsertDynamic VectorShuffle CompositeConstruct CompositeExtract
    CompositeInsert CopyObject Transpose SampledImage=86 ImageSampleImplicitLod ImageSampleExplicitLod
    ImageSampleDrefImplicitLod ImageSampleDrefExplicitLod ImageSampleProjImplicitLod ImageSampleProjExplicitLod
    ImageSampleProjDrefImplicitLod ImageSampleProjDrefExplicitLod ImageFetch ImageGather ImageDrefGather ImageRead
    ImageWrite Image ImageQueryFormat ImageQueryOrder ImageQuerySizeLod ImageQuerySize ImageQueryLod ImageQueryLevels
    ImageQuerySamples ConvertFToU=109 ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert QuantizeToF16
    ConvertPtrToU SatConvertSToU SatConvertUToS ConvertUToPtr PtrCastToGeneric GenericCastToPtr GenericCastToPtrExplicit
    Bitcast SNegate=126 FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod VectorTimesScalar
    MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct Dot IAddCarry ISubBorrow
    UMulExtended SMulExtended Any=154 All IsNan IsInf IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered
    LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select IEqual INotEqual UGreaterThan SGreaterThan
    UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan ULessThanEqual SLessThanEqual FOrdEqual FUnordEqual
    FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual
    FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual ShiftRightLogical=194 ShiftRightArithmetic
    ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd Not BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse
    BitCount DPdx=207 DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse EmitVertex=218
    EmitStreamVertex=220 ControlBarrier=224 MemoryBarrier AtomicLoad=227 AtomicStore AtomicExchange
    AtomicCompareExchange AtomicCompareExchangeWeak AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin
    AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor Phi=245 LoopMerge SelectionMerge Label Branch
    BranchConditional Switch Kill Return ReturnValue Unreachable LifetimeStart LifetimeStop NoLine=317
    AtomicFlagTestAndSet AtomicFlagClear ImageSparseRead SizeOf GetKernelLocalSizeForSubgroupCount=325
    GetKernelMaxNumSubgroups TypeNamedBarrier NamedBarrierInitialize MemoryNamedBarrier ModuleProcessed ExecutionModeId
    DecorateId GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual
    GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformBallot GroupNonUniformInverseBallot
    GroupNonUniformBallotBitExtract GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB
    GroupNonUniformBallotFindMSB GroupNonUniformShuffle GroupNonUniformShuffleXor GroupNonUniformShuffleUp
    GroupNonUniformShuffleDown GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul
    GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax GroupNonUniformUMax
    GroupNonUniformFMax GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor
    GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast
    GroupNonUniformQuadSwap CopyLogical=400 PtrEqual PtrNotEqual PtrDiff ColorAttachmentReadEXT=4160
    DepthAttachmentReadEXT TypeTensorARM=4163 TensorReadARM TensorWriteARM TensorQuerySizeARM TerminateInvocation=4416
    TypeUntypedPointerKHR UntypedVariableKHR UntypedAccessChainKHR UntypedInBoundsAccessChainKHR SubgroupBallotKHR
    SubgroupFirstInvocationKHR UntypedPtrAccessChainKHR UntypedInBoundsPtrAccessChainKHR UntypedArrayLengthKHR
    UntypedPrefetchKHR FmaKHR SubgroupAllKHR SubgroupAnyKHR SubgroupAllEqualKHR GroupNonUniformRotateKHR
    SubgroupReadInvocationKHR ExtInstWithForwardRefsKHR UntypedGroupAsyncCopyKHR ConvertUToAccelerationStructureKHR=4447
    IgnoreIntersectionKHR SDot=4450 UDot SUDot SDotAccSat UDotAccSat SUDotAccSat TypeCooperativeMatrixKHR
    CooperativeMatrixLoadKHR CooperativeMatrixStoreKHR CooperativeMatrixMulAddKHR CooperativeMatrixLengthKHR
    ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT CompositeConstructReplicateEXT
    GroupIAddNonUniformAMD=5000 GroupFAddNonUniformAMD GroupFMinNonUniformAMD GroupUMinNonUniformAMD
    GroupSMinNonUniformAMD GroupFMaxNonUniformAMD GroupUMaxNonUniformAMD GroupSMaxNonUniformAMD ReadClockKHR=5056
    GroupNonUniformQuadAllKHR=5110 GroupNonUniformQuadAnyKHR TypeBufferEXT=5115 BufferPointerEXT=5119 AbortKHR=5121
    UntypedImageTexelPointerEXT=5126 MemberDecorateIdEXT ConstantSizeOfEXT=5129 ConstantDataKHR=5147 SpecConstantDataKHR
    PoisonKHR=5158 FreezeKHR ReorderThreadWithHintNV=5280 ImageSampleFootprintNV=5283 TypeVectorIdEXT=5288
    CooperativeVectorMatrixMulNV CooperativeVectorOuterProductAccumulateNV CooperativeVectorReduceSumAccumulateNV
    CooperativeVectorMatrixMulAddNV CooperativeMatrixConvertNV GroupNonUniformPartitionEXT=5296
    FetchMicroTriangleVertexPositionNV=5300 CooperativeVectorLoadNV=5302 CooperativeVectorStoreNV
    ReorderThreadWithHintEXT=5314 ReportIntersectionKHR=5334 IgnoreIntersectionNV TraceNV=5337 TraceMotionNV
    TypeAccelerationStructureKHR=5341 TypeCooperativeMatrixNV=5358 CooperativeMatrixLoadNV CooperativeMatrixStoreNV
    CooperativeMatrixMulAddNV CooperativeMatrixLengthNV CooperativeMatrixReduceNV=5366 CooperativeMatrixLoadTensorNV
    CooperativeMatrixStoreTensorNV CooperativeMatrixPerElementOpNV TypeTensorLayoutNV TypeTensorViewNV
    CreateTensorLayoutNV TensorLayoutSetDimensionNV TensorLayoutSetStrideNV TensorLayoutSliceNV
    TensorLayoutSetClampValueNV CreateTensorViewNV TensorViewSetDimensionNV TensorViewSetStrideNV
    DemoteToHelperInvocation IsHelperInvocationEXT TensorViewSetClipNV TensorLayoutSetBlockSizeNV=5384
    CooperativeMatrixTransposeNV=5390 ConvertUToImageNV ConvertUToSamplerNV ConvertImageToUNV ConvertSamplerToUNV
    ConvertUToSampledImageNV ConvertSampledImageToUNV SamplerImageAddressingModeNV RawAccessChainNV AtomicFMinEXT=5614
    AtomicFMaxEXT AssumeTrueKHR=5630 ExpectKHR DecorateString MemberDecorateString AtomicFAddEXT=6035
    ArithmeticFenceEXT=6145 GroupIMulKHR=6401 GroupFMulKHR GroupBitwiseAndKHR GroupBitwiseOrKHR GroupBitwiseXorKHR
    GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR FDot2MixAcc32VALVE=6916 FDot2MixAcc16VALVE
    FDot4MixAcc32VALVE
""")
CAPABILITIES = _numbered("""
    Matrix Shader Geometry Tessellation Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int64
    Int64Atomics ImageBasic ImageReadWrite ImageMipmap Pipes=17 Groups DeviceEnqueue LiteralSampler AtomicStorage Int16
    TessellationPointSize GeometryPointSize ImageGatherExtended StorageImageMultisample=27
    UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing
    StorageImageArrayDynamicIndexing ClipDistance CullDistance ImageCubeArray SampleRateShading ImageRect SampledRect
    GenericPointer Int8 InputAttachment SparseResidency MinLod Sampled1D Image1D SampledCubeArray SampledBuffer
    ImageBuffer ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl InterpolationFunction
    TransformFeedback GeometryStreams StorageImageReadWithoutFormat StorageImageWriteWithoutFormat MultiViewport
    SubgroupDispatch NamedBarrier PipeStorage GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic
    GroupNonUniformBallot GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
    GroupNonUniformQuad ShaderLayer ShaderViewportIndex UniformDecoration CoreBuiltinsARM=4165 TensorsARM=4174
    StorageTensorArrayDynamicIndexingARM StorageTensorArrayNonUniformIndexingARM CooperativeMatrixLayoutsARM=4201
    Float8EXT=4212 Float8CooperativeMatrixEXT SubgroupBallotKHR=4423 DrawParameters=4427
    WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout8BitAccessKHR
    WorkgroupMemoryExplicitLayout16BitAccessKHR SubgroupVoteKHR StorageBuffer16BitAccess=4433
    UniformAndStorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16 DeviceGroup MultiView=4439
    VariablePointersStorageBuffer=4441 VariablePointers AtomicStorageOps=4445 SampleMaskPostDepthCoverage=4447
    StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8 DenormPreserve=4464 DenormFlushToZero
    SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ UntypedPointersKHR=4473 Float16ImageAMD=5008
    ImageGatherBiasLodAMD ImageReadWriteLodAMD=5015 Int64ImageEXT ShaderClockKHR=5055 QuadControlKHR=5087
    BFloat16TypeKHR=5116 BFloat16DotProductKHR BFloat16CooperativeMatrixKHR AbortKHR=5120 DescriptorHeapEXT=5128
    ConstantDataKHR=5146 PoisonFreezeKHR=5156 SampleMaskOverrideCoverageNV=5249 GeometryShaderPassthroughNV=5251
    ShaderStereoViewNV=5259 ImageFootprintNV=5282 ComputeDerivativeGroupQuadsKHR=5288 GroupNonUniformPartitionedEXT=5297
    ShaderNonUniform=5301 RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing
    UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing
    SampledImageArrayNonUniformIndexing StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing
    InputAttachmentArrayNonUniformIndexing UniformTexelBufferArrayNonUniformIndexing
    StorageTexelBufferArrayNonUniformIndexing VulkanMemoryModel=5345 VulkanMemoryModelDeviceScope
    PhysicalStorageBufferAddresses ComputeDerivativeGroupLinearKHR=5350 CooperativeMatrixNV=5357 ShaderSMBuiltinsNV=5373
    DemoteToHelperInvocation=5379 ShaderInvocationReorderNV=5383 ShaderInvocationReorderEXT=5388 BindlessTextureNV=5390
    CooperativeVectorNV=5394 AtomicFloat16VectorNV=5404 RawAccessChainsNV=5414 PushConstantBanksNV=5423
    LongVectorEXT=5425 Shader64BitIndexingEXT CooperativeMatrixReductionsNV=5430 CooperativeMatrixConversionsNV
    CooperativeMatrixPerElementOperationsNV CooperativeMatrixTensorAddressingNV CooperativeMatrixBlockLoadsNV
    CooperativeVectorTrainingNV TensorAddressingNV=5439 AtomicFloat32MinMaxEXT=5612 AtomicFloat64MinMaxEXT
    AtomicFloat16MinMaxEXT=5616 ExpectAssumeKHR=5629 DotProductInputAll=6016 DotProductInput4x8Bit
    DotProductInput4x8BitPacked DotProduct CooperativeMatrixKHR=6022 ReplicatedCompositesEXT=6024 BitInstructions
    GroupNonUniformRotateKHR FloatControls2=6029 FMAKHR AtomicFloat32AddEXT=6033 AtomicFloat64AddEXT OptNoneEXT=6094
    AtomicFloat16AddEXT ArithmeticFenceEXT=6144 GroupUniformArithmeticKHR=6400 DotProductFloat16AccFloat32VALVE=6912
    DotProductFloat16AccFloat16VALVE DotProductBFloat16AccVALVE DotProductFloat8AccFloat32VALVE
""")
DECORATIONS = _numbered("""
    RelaxedPrecision SpecId Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride GLSLShared GLSLPacked CPacked
    BuiltIn NoPerspective=13 Flat Patch Centroid Sample Invariant Restrict Aliased Volatile Constant Coherent
    NonWritable NonReadable Uniform UniformId SaturatedConversion Stream Location Component Index Binding DescriptorSet
    Offset XfbBuffer XfbStride FuncParamAttr FPRoundingMode FPFastMathMode LinkageAttributes NoContraction
    InputAttachmentIndex Alignment MaxByteOffset AlignmentId MaxByteOffsetId
    SaturatedToLargestFloat8NormalConversionEXT=4216 NoSignedWrap=4469 NoUnsignedWrap ExplicitInterpAMD=4999
    ArrayStrideIdEXT=5124 OffsetIdEXT UTFEncodedKHR=5145 OverrideCoverageNV=5248 PassthroughNV=5250 PerTaskNV=5273
    PerVertexKHR=5285 NonUniform=5300 RestrictPointer=5355 AliasedPointer MemberOffsetNV=5358 BankNV=5397
    BindlessSamplerNV BindlessImageNV BoundSamplerNV BoundImageNV CounterBuffer=5634 UserSemantic UserTypeGOOGLE
""")
BUILT_INS = _numbered("""
    NumWorkgroups=24 WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId LocalInvocationIndex WorkDim
    GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId SubgroupSize=36 SubgroupMaxSize NumSubgroups
    NumEnqueuedSubgroups SubgroupId SubgroupLocalInvocationId SubgroupEqMask=4416 SubgroupGeMask SubgroupGtMask
    SubgroupLeMask SubgroupLtMask BaseVertex=4424 BaseInstance DrawIndex PrimitiveShadingRateKHR=4432 DeviceIndex=4438
    ViewIndex=4440
""")
EXECUTION_MODES = _numbered("""
    LocalSize=17 LocalSizeHint InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency Quads
    Isolines OutputVertices OutputPoints OutputLineStrip OutputTriangleStrip VecTypeHint ContractionOff Initializer=33
    Finalizer SubgroupSize SubgroupsPerWorkgroup SubgroupsPerWorkgroupId LocalSizeId LocalSizeHintId
    NonCoherentColorAttachmentReadEXT=4169 NonCoherentDepthAttachmentReadEXT SubgroupUniformControlFlowKHR=4421
    PostDepthCoverage=4446 DenormPreserve=4459 DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE
    RoundingModeRTZ QuadDerivativesKHR=5088 RequireFullQuadsKHR ArithmeticPoisonKHR=5157 OutputLinesEXT=5269
    DerivativeGroupQuadsKHR=5289 DerivativeGroupLinearKHR OutputTrianglesEXT=5298 Shader64BitIndexingEXT=5427
    MaximallyReconvergesKHR=6023 FPFastMathDefault=6028
""")
STORAGE_CLASSES = _numbered("""
    UniformConstant Input Uniform Output Workgroup CrossWorkgroup Private Function Generic PushConstant AtomicCounter
    Image StorageBuffer ShaderRecordBufferKHR=5343 PhysicalStorageBuffer=5349 TaskPayloadWorkgroupEXT=5402
""")
GLSL_FUNCTIONS = _numbered("""
    Round=1 RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh
    Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Determinant MatrixInverse Modf ModfStruct FMin
    UMin SMin FMax UMax SMax FClamp UClamp SClamp FMix IMix Step SmoothStep Fma Frexp FrexpStruct Ldexp PackSnorm4x8
    PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 PackDouble2x32 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16
    UnpackSnorm4x8 UnpackUnorm4x8 UnpackDouble2x32 Length Distance Cross Normalize FaceForward Reflect Refract FindILsb
    FindSMsb FindUMsb InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset NMin NMax NClamp
""")
