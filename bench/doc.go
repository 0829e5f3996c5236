// Package bench measures what a CPU can do, and how near the Laya model comes.
//
// A [Suite] names a [Model] and how to run it, and its methods add [Figure]s to a [Report]:
//
//	model, err := bench.Seeded("english") // or bench.Checkpoint("a/folder")
//	defer model.Close()
//	report := bench.NewReport()
//	err = bench.Suite{Model: model}.Overview(ctx, report)
//	report.NoteNoise()
//	err = report.Write(os.Stdout, bench.Table)
//
// A figure keeps a sample of every repeat. Written as [JSON], a report is a saved run, which [ReadReport] reads and
// [Compare] sets beside another. To time an agent of your own on your own requests, use [Run]; to time anything else
// beside it, [Interleave].
package bench
