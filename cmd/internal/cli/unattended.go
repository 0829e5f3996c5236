package cli

import "github.com/layago/laya-go/laya"

// LoadOptions gives the flags to a command that loads models itself, and reports progress in its own way.
func (m *ModelFlags) LoadOptions(report func(laya.Progress)) ([]laya.Option, error) {
	options, err := m.options(&Progress{})
	return append(options, laya.WithProgress(report)), err
}
