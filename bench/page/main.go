// Command page measures, and writes docs/performance.md, its charts and the README's headline. Run it in a clone:
//
//	go run ./bench/page --standin DIR --python PYTHON    # everything
//	go run ./bench/page --standin DIR --only threads     # some sections; the rest come from their saved runs
//	go run ./bench/page --render                         # after editing a template
//	go run ./bench/page --quick --python PYTHON --out DIR # a rehearsal on a tiny checkpoint
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

type options struct {
	root            string // of the clone
	out             string // stands for the root in what is read and written
	standIn, python string
	quick           bool
	sections        []section // to measure
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("page: ")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	o, err := parseOptions(".", os.Args[1:], os.Stderr)
	if err == nil {
		err = regenerate(ctx, o)
	}
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		log.Fatal(err)
	}
}

func parseOptions(root string, args []string, usage io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("page", flag.ContinueOnError)
	flags.SetOutput(usage)
	flags.StringVar(&o.standIn, "standin", "", "the `folder` of the stand-in checkpoint (docs/peers.md)")
	flags.StringVar(&o.python, "python", "", "an `interpreter` with the peers' packages, fastapi and uvicorn")
	flags.StringVar(&o.out, "out", "", "read and write in this `folder`, and leave the clone as it is")
	flags.BoolVar(&o.quick, "quick", false, "rehearse on a tiny checkpoint; the figures mean nothing, so it needs --out")
	only := flags.String("only", "", "measure only these `sections`, with commas between: "+strings.Join(sectionNames(), ", "))
	renderOnly := flags.Bool("render", false, "measure nothing, and write the page from the saved runs")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.root = root
	for _, path := range []*string{&o.root, &o.out, &o.standIn} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return o, err
			}
		}
	}
	if o.out == "" {
		o.out = o.root
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; name sections with --only", flags.Arg(0))
	case !exists(filepath.Join(o.root, "bench", "page")):
		return o, errors.New("run this in the root folder of a clone")
	case o.quick && sameFile(o.out, o.root):
		return o, errors.New("--quick needs --out with a folder other than the clone, since its figures are not results")
	case *renderOnly && *only != "":
		return o, errors.New("--render measures nothing, so it cannot go with --only")
	case *renderOnly:
		return o, nil
	case o.quick:
		o.standIn = filepath.Join(o.root, "testdata", "english")
	}
	o.sections, err = chooseSections(*only)
	return o, err
}

func exists(path string) bool { return sameFile(path, path) }

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// regenerate writes the page only if every section was measured and all of it could be rendered.
func regenerate(ctx context.Context, o options) error {
	readme, err := os.ReadFile(filepath.Join(o.root, readmePath))
	if err != nil {
		return err
	}
	if _, err := withHeadline(readme, nil); err != nil {
		return err
	}
	if err := measureSections(ctx, o); err != nil {
		return err
	}
	files, err := render(o.root, o.out)
	if err != nil {
		return err
	}
	return files.write(o.out)
}
