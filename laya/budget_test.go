package laya

import (
	"testing"

	"github.com/layago/laya-go/engine"
)

func TestACheckpointsBudgetIsHeldToWhatTheEngineTakes(t *testing.T) {
	agent := must(LoadFS(t.Context(), tinyWith(t, "rl_agent_config.json", `"max_len": `, `"max_len": 1000`), WithPrecision(Exact)))
	defer agent.Close()
	if got := agent.Info().MaxLen; got != engine.MaxTokens {
		t.Errorf("max_len is %d", got)
	}
}
