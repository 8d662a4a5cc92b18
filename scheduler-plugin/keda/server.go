// Package keda serves Foresail's replica counts as a KEDA external scaler. The
// metric is the count itself, with a target of one a replica.
package keda

import (
	"cmp"
	"context"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/keda/externalscaler"
)

const (
	metricName = "foresail-replicas"
	// nameKey is the trigger's metadata key for the PredictiveScaler's name.
	nameKey        = "predictiveScaler"
	streamInterval = time.Second
)

// Server answers from the PredictiveScalers' status, so every replica of the
// scaler can serve and not only the leader.
type Server struct {
	externalscaler.UnimplementedExternalScalerServer
	Scalers  client.Reader
	Listener net.Listener
	Options  []grpc.ServerOption
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Server) NeedLeaderElection() bool { return false }

// Start serves until ctx ends.
func (s *Server) Start(ctx context.Context) error {
	server := grpc.NewServer(s.Options...)
	externalscaler.RegisterExternalScalerServer(server, s)
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(s.Listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// wanted looks only in the ScaledObject's own namespace, which KEDA fills in.
func (s *Server) wanted(ctx context.Context, ref *externalscaler.ScaledObjectRef) (int32, error) {
	key := client.ObjectKey{Namespace: ref.GetNamespace(), Name: cmp.Or(ref.GetScalerMetadata()[nameKey], ref.GetName())}
	var ps v1alpha1.PredictiveScaler
	switch err := s.Scalers.Get(ctx, key, &ps); {
	case apierrors.IsNotFound(err):
		return 0, status.Errorf(codes.NotFound, "there is no PredictiveScaler %q; name one in the trigger's metadata as %s", key, nameKey)
	case err != nil:
		return 0, status.Error(codes.Unavailable, err.Error())
	case ps.Spec.Replicas == nil || ps.Spec.Replicas.Driver != v1alpha1.DriverKEDA:
		return 0, status.Errorf(codes.FailedPrecondition, "PredictiveScaler %q needs spec.replicas.driver: KEDA", key)
	case ps.Status.Replicas == nil:
		return 0, status.Errorf(codes.Unavailable, "PredictiveScaler %q has not decided yet", key)
	case ps.Paused() || !ps.Status.Replicas.Mode.Writes():
		// KEDA acts on any answer, and on errors too, so the way to change nothing is to ask for what is there.
		return ps.Status.Replicas.Current, nil
	}
	return ps.Status.Replicas.Wanted, nil
}

// IsActive reports whether the workload should have any replica.
func (s *Server) IsActive(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*externalscaler.IsActiveResponse, error) {
	count, err := s.wanted(ctx, ref)
	if err != nil {
		return nil, err
	}
	return &externalscaler.IsActiveResponse{Result: count > 0}, nil
}

// StreamIsActive sends IsActive's answer at once, and again whenever it changes.
func (s *Server) StreamIsActive(ref *externalscaler.ScaledObjectRef, stream grpc.ServerStreamingServer[externalscaler.IsActiveResponse]) error {
	var sent *externalscaler.IsActiveResponse
	for ctx := stream.Context(); ; {
		now, err := s.IsActive(ctx, ref)
		if err == nil && (sent == nil || sent.Result != now.Result) {
			sent, err = now, stream.Send(now)
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(streamInterval):
		}
	}
}

// GetMetricSpec names the one metric.
func (*Server) GetMetricSpec(context.Context, *externalscaler.ScaledObjectRef) (*externalscaler.GetMetricSpecResponse, error) {
	return &externalscaler.GetMetricSpecResponse{
		MetricSpecs: []*externalscaler.MetricSpec{{MetricName: metricName, TargetSize: 1, TargetSizeFloat: 1}},
	}, nil
}

// GetMetrics returns the count that Foresail wants.
func (s *Server) GetMetrics(ctx context.Context, request *externalscaler.GetMetricsRequest) (*externalscaler.GetMetricsResponse, error) {
	count, err := s.wanted(ctx, request.GetScaledObjectRef())
	if err != nil {
		return nil, err
	}
	return &externalscaler.GetMetricsResponse{
		MetricValues: []*externalscaler.MetricValue{{MetricName: metricName, MetricValue: int64(count), MetricValueFloat: float64(count)}},
	}, nil
}
