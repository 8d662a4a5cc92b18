//go:build bench

package main

import (
	"context"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/cmd/kube-scheduler/app/options"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/test/bench/placement/scenario"
	"github.com/foresail-dev/foresail/test/harness"
)

type profileSource func() (*config.KubeSchedulerConfiguration, error)

var stockProfile profileSource = latest.Default

// example is a configuration as it ships.
func example(name string) profileSource {
	return func() (*config.KubeSchedulerConfiguration, error) {
		return options.LoadConfigFromFile(klog.Background(), harness.Path("deploy/scheduler/"+name+".yaml"))
	}
}

// trimaranProfile has a rule in place of the two plugins that score requests, as Trimaran is deployed.
func trimaranProfile() (*config.KubeSchedulerConfiguration, error) {
	c, err := stockProfile()
	if err != nil {
		return nil, err
	}
	c.Profiles[0].Plugins.Score = config.PluginSet{
		Enabled:  []config.Plugin{{Name: ruleName, Weight: 1}},
		Disabled: []config.Plugin{{Name: names.NodeResourcesFit}, {Name: names.NodeResourcesBalancedAllocation}},
	}
	return c, nil
}

// withoutDevices drops the plugins that need an API server and score no pod of the scenario.
func withoutDevices(profile *config.KubeSchedulerProfile) {
	unused := []string{names.DynamicResources, names.NodeVolumeLimits, names.VolumeBinding, names.DefaultPreemption}
	enabled := &profile.Plugins.MultiPoint.Enabled
	*enabled = slices.DeleteFunc(*enabled, func(p config.Plugin) bool { return slices.Contains(unused, p.Name) })
}

const ruleName = "Trimaran"

// rulePlugin scores by a rule, within kube-scheduler's framework.
type rulePlugin struct {
	rule  rule
	nodes map[string]*scenario.Node
}

func (rulePlugin) Name() string                         { return ruleName }
func (rulePlugin) ScoreExtensions() fwk.ScoreExtensions { return nil }

func (p rulePlugin) Score(_ context.Context, _ fwk.CycleState, pod *corev1.Pod, node fwk.NodeInfo) (int64, *fwk.Status) {
	return int64(math.Round(p.rule(nodes.Request(pod), p.nodes[node.Node().Name]))), nil
}
