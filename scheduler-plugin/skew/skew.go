// Package skew says which versions of Kubernetes Foresail supports.
package skew

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	base "k8s.io/component-base/version"
)

var (
	// Newest is the version that the scheduler is built from.
	Newest = version.MustParse(base.DefaultKubeBinaryVersion)
	// Oldest is as far back as that scheduler can emulate.
	Oldest = Newest.SubtractMinor(3)
)

// Cluster returns the major and minor version that the API server behaves as.
func Cluster(config *rest.Config) (*version.Version, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	info, err := client.ServerVersion()
	if err != nil {
		return nil, fmt.Errorf("cannot ask the API server for its version: %w", err)
	}
	text := info.GitVersion
	if info.EmulationMinor != "" {
		text = info.EmulationMajor + "." + info.EmulationMinor
	}
	v, err := version.ParseMajorMinor(text)
	if err != nil {
		return nil, fmt.Errorf("the API server's version: %w", err)
	}
	return v, nil
}

// Check refuses a cluster that is too old.
func Check(cluster *version.Version) error {
	if cluster.LessThan(Oldest) {
		return fmt.Errorf("the cluster runs Kubernetes %s, and Foresail needs %s or later", cluster, Oldest)
	}
	return nil
}
