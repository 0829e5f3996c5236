// Package baselines holds laya-go's tokenizer and JSON reading against sugarme/tokenizer and minio/simdjson-go.
// It is a module of its own, so that laya-go does not depend on them, and it has only tests and benchmarks.
//
// Each benchmark is named Benchmark{Tokenizer,JSON}/corpus=C/library=L. Beside its speed it reports the metrics "texts",
// "matched" (the reference's result) and "panics". See docs/peers.md.
package baselines
