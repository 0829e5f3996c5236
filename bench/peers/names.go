package peers

// The sections of a report, each with the labels and the names of its figures.
const (
	// SpeedSection has [Speed], [Error] and [Latency], by [WorkloadLabel] and [PeerLabel].
	SpeedSection = "peer speed"
	// WorkloadSection has [Requests], [Tokens], [Questions] and [Rechecked], by [WorkloadLabel].
	WorkloadSection = "peer workloads"
	// AgreementSection has [Questions], [Flips], [DriftMean], [DriftP99], [DriftMax], [Keeps] and the geometric mean of
	// [Speed], over all workloads, by [PeerLabel]. All are against the [Reference], which is listed too.
	AgreementSection = "peer agreement"
	// RatioSection has [Ratio] and [Error], by [WorkloadLabel], [PeerLabel] ([Fast] or [Exact]) and [OverLabel].
	// The workload [Overall] has no OverLabel.
	RatioSection = "peer ratio"
	// StartSection has [FirstAnswer], by [PeerLabel], for the [Reference] alone.
	StartSection = "peer start"
)

// The names of figures.
const (
	Speed       = "speed"        // tokens/s: a workload's tokens over its time, with a sample for each pass
	Error       = "error"        // %: the standard error of the speed or ratio beside it, over the requests; absent with only one
	Latency     = "latency"      // ms: the mean time of a request
	Requests    = "requests"     // count
	Tokens      = "tokens"       // tokens: the mean of a request
	Questions   = "questions"    // count
	Rechecked   = "rechecked"    // count: the questions that fast computed again
	Flips       = "flips"        // count: the questions whose decision differs
	DriftMean   = "drift mean"   // probability
	DriftP99    = "drift p99"    // probability
	DriftMax    = "drift max"    // probability
	Keeps       = "keeps"        // bool: 1 if the answers are kept, by the [Rule], and else 0
	Ratio       = "ratio"        // x: our speed over that of the fastest peer that keeps the answers
	FirstAnswer = "first answer" // s: from the start of a process, with its files in the system's cache
)

// The keys of labels.
const (
	WorkloadLabel = "workload"
	PeerLabel     = "peer" // a name from [Names], or [Fast] or [Exact]
	OverLabel     = "over" // the fastest peer that keeps the answers
)

// Values of labels.
const (
	Fast      = "laya-go-fast"
	Exact     = "laya-go-exact"
	Reference = "torch-fp32" // upstream, as it is installed
	Overall   = "geomean"    // the geometric mean over the workloads
)

// StandIn is the setting "model" of a run on the stand-in. The other settings are "threads", "repeats", "python", and the
// version of each package by its name: "laya", "torch", "onnxruntime", "openvino" and so on.
const StandIn = "stand-in"

// Rule says which peers keep the answers.
const Rule = "A peer keeps the answers if it changes at most 5% of upstream's fp32 decisions, or only one."

func keepsAnswers(flips, questions int) bool { return flips <= max(1, questions/20) }
