package main

import (
	"fmt"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/cmd/kube-scheduler/app/options"

	"github.com/foresail-dev/foresail/scheduler-plugin/skew"
)

const emulatedVersion = "emulated-version"

// emulateCluster sets --emulated-version to an older API server's version. A
// scheduler that is newer waits for ever on resources that the server lacks.
func emulateCluster(flags *pflag.FlagSet) error {
	if flags.Changed(emulatedVersion) || flags.Changed("write-config-to") {
		return nil
	}
	text := func(name string) string { return flags.Lookup(name).Value.String() }
	kubeconfig := text("kubeconfig")
	if path := text("config"); path != "" {
		config, err := options.LoadConfigFromFile(klog.Background(), path)
		if err != nil {
			return fmt.Errorf("--config: %w", err)
		}
		kubeconfig = config.ClientConnection.Kubeconfig
	}
	connection, err := clientcmd.BuildConfigFromFlags(text("master"), kubeconfig)
	if err != nil {
		return err
	}
	cluster, err := skew.Cluster(connection)
	if err != nil {
		return err
	}
	if err := skew.Check(cluster); err != nil {
		return err
	}
	if !cluster.LessThan(skew.Newest) {
		return nil
	}
	return flags.Set(emulatedVersion, cluster.String())
}
