package server

import (
	_ "embed"
	"log/slog"
	"net/http"
	"time"

	"github.com/layago/laya-go/internal/pyjson"
)

//go:embed openapi.json
var openAPI string

func describe(x *exchange) error {
	x.send(http.StatusOK, openAPI)
	return nil
}

var errDamaged = fail(http.StatusServiceUnavailable, "the model cannot answer any more; the log has the cause")

// damaged reports whether the model says that it cannot answer any more, and logs why.
func (x *exchange) damaged() bool {
	m := x.loadedModel()
	if m == nil {
		return false
	}
	reporter, reports := m.decider.(interface{ Err() error })
	if !reports {
		return false
	}
	err := reporter.Err()
	if err != nil {
		x.note(slog.LevelError, slog.String("cause", err.Error()))
	}
	return err != nil
}

// health tells a stranger only that the server is alive. A damaged model fails it too, since a restart is the cure.
func health(x *exchange) error {
	if x.damaged() {
		return errDamaged
	}
	report := object(text("status", "ok"))
	if x.trusted() {
		var loaded []string
		m := x.loadedModel()
		if m != nil {
			loaded = m.loaded()
		}
		devices, fallbacks := make([]pyjson.Member, len(loaded)), make([]pyjson.Member, len(loaded))
		revisions := make([]pyjson.Member, len(loaded))
		for i, name := range loaded {
			revisions[i] = pair(name, x.revision(name))
			devices[i] = text(name, "cpu")
			fallbacks[i] = pair(name, object(count("count", 0), pair("last_reason", pyjson.NewNull())))
		}
		report = with(report,
			flag("ready", m != nil), pair("loaded", pyjson.NewStrings(loaded)), pair("revisions", object(revisions...)),
			text("device", "cpu"), flag("device_is_preference", len(loaded) == 0),
			pair("checkpoint_devices", object(devices...)), pair("cpu_fallbacks", object(fallbacks...)),
			pair("queued_tokens", pyjson.NewInt(x.admission.current().tokens)))
	}
	x.sendJSON(http.StatusOK, report)
	return nil
}

func (h *Handler) revision(model string) pyjson.Value {
	if h.config.Revision != nil {
		if commit := h.config.Revision(model); commit != "" {
			return pyjson.NewString(commit)
		}
	}
	return pyjson.NewNull()
}

func ready(x *exchange) error {
	if x.loadedModel() == nil {
		return fail(http.StatusServiceUnavailable, "the model is loading")
	} else if x.damaged() {
		return errDamaged
	}
	x.sendJSON(http.StatusOK, object(text("status", "ready")))
	return nil
}

// listModels has TypeSafe's keys and OpenAI's. Both need a date and a checkpoint has none, so it is that of loading.
func listModels(x *exchange) error {
	m, err := x.awaitModel()
	if err != nil {
		return err
	}
	var models, data []pyjson.Value
	add := func(name, description string) {
		models = append(models, object(text("name", name), text("description", description), text("release_date", m.since.UTC().Format(time.DateOnly))))
		data = append(data, object(text("id", name), text("object", "model"), pair("created", pyjson.NewInt(m.since.Unix())), text("owned_by", "laya")))
	}
	for _, name := range m.names() {
		add(name, "A Laya checkpoint.")
	}
	add("jev-latest", "An alias that leaves the choice of checkpoint to the server.")
	response := object(list("models", models))
	if !x.config.Strict {
		response = with(response, text("object", "list"), list("data", data))
	}
	x.sendJSON(http.StatusOK, response)
	return nil
}
