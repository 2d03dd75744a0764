package workflow

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
)

var escaped = regexp.MustCompile(`\\(.)`)

// Choices reads back the Action, Forks and After that a main workflow was written with. What the text does
// not show, because it is missing or was reshaped by hand, has its default.
func Choices(text string) Options {
	var file struct {
		On struct {
			Run struct {
				Workflows []string `yaml:"workflows"`
			} `yaml:"workflow_run"`
		} `yaml:"on"`
		Jobs struct {
			Evaluate struct {
				Steps []struct {
					Uses string `yaml:"uses"`
					With struct {
						PR string `yaml:"pr"`
					} `yaml:"with"`
				} `yaml:"steps"`
			} `yaml:"evaluate"`
		} `yaml:"jobs"`
	}
	chosen := Options{Action: DefaultAction}
	if yaml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &file) != nil {
		return chosen
	}
	for _, step := range file.Jobs.Evaluate.Steps {
		if step.With.PR != "" && actionForm.MatchString(step.Uses) {
			chosen.Action = step.Uses
			break
		}
	}
	for _, pattern := range file.On.Run.Workflows {
		name := escaped.ReplaceAllString(pattern, "$1")
		if name == relayName {
			chosen.Forks = true
		} else if _, err := (Options{After: []string{name}}).followed(); err == nil {
			chosen.After = append(chosen.After, name)
		}
	}
	return chosen
}
