package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/peers"
	"github.com/layago/laya-go/bench/workloads"
	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

type peersFlags struct {
	peers.Options
	model     cli.RoutingFlags
	python    string
	gigabytes float64
}

func newPeersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "peers",
		Short: "Time upstream, ONNX Runtime and OpenVINO beside laya-go, and compare their answers",
		Long: "Time upstream, ONNX Runtime and OpenVINO beside laya-go on the same requests, and compare each one's answers with upstream's.\n" +
			"The first run installs their Python packages and converts the model, which takes up to 14 GB in the cache.\n" +
			"It fails, after the report, if a peer failed or if exact precision disagrees with upstream.",
		Example: "  laya-bench peers --threads 2 --output peers.json\n  laya-bench peers --model english --peer torch-fp32",
		Args:    cobra.NoArgs,
	}
	f := &peersFlags{model: cli.RoutingFlags{ModelFlags: cli.AddModelFlags(cmd)}}
	flags := cmd.Flags()
	flags.Lookup("model").Usage = "a folder, a Hugging Face id, or english, multilingual or typed-decisions (default: the stand-in)"
	flags.Lookup("precision").Hidden, flags.Lookup("calibration").Hidden = true, true
	flags.StringSliceVar(&f.Peers, "peer", nil, "run only these beside "+peers.Reference+": "+strings.Join(peers.Names()[1:], ", "))
	flags.StringArrayVarP(&f.Workloads, "workload", "w", nil, "a JSON Lines `FILE` of requests, or one of "+strings.Join(workloads.Names(), ", ")+" (default: those five)")
	flags.IntVar(&f.Repeats, "repeats", 1, "timed passes over each workload")
	flags.IntVar(&f.MaxRequests, "max-requests", 0, "use only the first `N` requests of each workload")
	flags.StringVar(&f.python, "python", "", "an interpreter that has the packages (default: set one up in the cache)")
	flags.Float64Var(&f.gigabytes, "memory", 0, "`GB` for all runtimes together; past it, peers run in groups (default: what is free on Linux, else 16)")
	cli.Complete(cmd, "peer", peers.Names()...)

	var faults peers.Faults
	cmd.PostRunE = func(*cobra.Command, []string) error {
		if faults != nil {
			return faults
		}
		return nil
	}
	return reporting(cmd, func(cmd *cobra.Command, _ []string, report *bench.Report) error {
		if flags.Changed("precision") || flags.Changed("calibration") {
			return errors.New("peers times both precisions with the model's own temperatures, so it takes no --precision or --calibration")
		}
		if f.Memory = f.gigabytes * 1e9; !flags.Changed("memory") {
			f.Memory = peers.FreeMemory()
		}
		if err := f.compare(cmd, report); !errors.As(err, &faults) {
			return err
		}
		return nil
	})
}

func (f *peersFlags) compare(cmd *cobra.Command, report *bench.Report) error {
	plan, err := peers.NewPlan(f.Options)
	if err != nil {
		return err
	}
	cache := weights.DefaultCache().Dir
	if cache == "" {
		return errors.New("there is no cache folder for the peers; set LAYA_CACHE")
	}
	// What can fail quickly comes before the packages are installed.
	model, builder := peers.Model{Name: f.model.Model}, ""
	if model.Name == "" {
		builder, err = peers.FindBuilder(".")
	} else {
		err = f.load(cmd, &model)
	}
	defer func() { closeAgents(model.Fast, model.Exact) }()
	if err != nil {
		return err
	}
	progress := cli.NewProgress(cmd)
	defer progress.End()
	log := func(line string) {
		progress.End()
		cli.Notef(cmd, "%s", line)
	}
	b, err := peers.Open(cmd.Context(), peers.Setup{Cache: filepath.Join(cache, "peers"), Python: f.python, Log: log})
	if err != nil {
		return err
	}
	defer b.Close()
	if builder != "" {
		const notice = "The model is the stand-in: it costs the same to run as Laya's English checkpoint, and says nothing about Laya's accuracy."
		log(notice)
		report.Notef(notice)
		model.Name = peers.StandIn
		if f.model.Model, err = b.BuildStandIn(cmd.Context(), builder); err != nil {
			return err
		}
		if err := f.load(cmd, &model); err != nil {
			return err
		}
	}
	return b.Run(cmd.Context(), plan, model, progress.Report, report)
}

func (f *peersFlags) load(cmd *cobra.Command, model *peers.Model) (err error) {
	if model.Fast, err = f.model.Load(cmd); err != nil {
		return err
	}
	f.model.Precision = laya.Exact.String()
	if model.Exact, err = f.model.Load(cmd); err != nil {
		return err
	}
	model.Digest, err = f.model.Identity(cmd.Context())
	return err
}

func closeAgents(agents ...*laya.Agent) {
	for _, agent := range agents {
		if agent != nil {
			agent.Close()
		}
	}
}
