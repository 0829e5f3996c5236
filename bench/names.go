package bench

// The sections that a [Suite] fills. A sweep's is its [Axis].
const (
	PeakSection       = "peaks"         // Int8Peak, F32Peak and MemoryPeak
	SpeedSection      = "speed"         // Speed, Decisions, RequestTime, Arithmetic, ShareOfPeak, Size and Rechecked, by "workload"
	LatencySection    = "latency"       // "p50", "p90" and "p99", by "workload"
	RooflineSection   = "roofline"      // Intensity, Arithmetic, Roof and ShareOfRoof, by "kernel" and "rows"
	RowKernelSection  = "other kernels" // Speed, by "kernel"
	StartSection      = "start"         // FirstAnswer, LoadTime and Resident, by "cache": empty or warm
	SustainedSection  = "sustained"     // Elapsed, Speed, Decisions, Clock and Temperature, by "window"
	ThrottlingSection = "throttling"    // "at the start", "at the end" and "kept"
	StageSection      = "by stage"      // ShareOfTime and CPUTime, by "stage"
	KernelSection     = "by kernel"     // ShareOfTime and CPUTime, by "kernel"
)

// The names of figures.
const (
	Int8Peak    = "int8"          // Gop/s
	F32Peak     = "fp32"          // Gop/s
	MemoryPeak  = "memory"        // GB/s
	Speed       = "speed"         // tokens/s; of a kernel, Gvalues/s
	Decisions   = "decisions"     // decisions/s: questions answered
	RequestTime = "request"       // ms, on average
	Arithmetic  = "arithmetic"    // Gop/s
	ShareOfPeak = "of peak"       // %
	Peak        = "peak"          // Gop/s, of a sweep's row: what its ShareOfPeak is of
	Size        = "size"          // tokens of a request, on average
	Questions   = "questions"     // count, in a pass over the workload
	Rechecked   = "rechecked"     // count, of those; only of a real checkpoint in fast
	Speedup     = "speed-up"      // x, over the first value of a sweep
	Cost        = "cost"          // price/million decisions
	Intensity   = "intensity"     // op/byte of weights
	Roof        = "roof"          // Gop/s
	ShareOfRoof = "of roof"       // %
	FirstAnswer = "first answer"  // s, from the start of the process
	LoadTime    = "loading"       // s
	Resident    = "peak resident" // MB
	Elapsed     = "elapsed"       // s
	Clock       = "clock"         // MHz
	Temperature = "temperature"   // °C
	ShareOfTime = "share"         // %
	CPUTime     = "time"          // s
)
