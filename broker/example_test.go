package broker_test

import (
	"context"
	"fmt"
	"net"

	"github.com/hiroba/hiroba/broker"
	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/bus"
)

func Example() {
	ctx := context.Background()
	authenticator, err := auth.New(ctx, auth.Options{NameOnly: true})
	if err != nil {
		panic(err)
	}
	b, err := broker.New(broker.Options{Auth: authenticator})
	if err != nil {
		panic(err)
	}
	defer b.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go func() { _ = b.ServeMQTT(listener) }()

	cancel, _ := b.Bus().Subscribe(ctx, "world/+/all/chat", func(topic string, payload []byte) {
		fmt.Println(topic, string(payload))
	})
	defer cancel()
	w := b.Bus().NewWriter()
	w.Publish(bus.Message{Topic: "world/plaza/all/chat", Payload: []byte("hello")})
	w.Flush()
	// Output: world/plaza/all/chat hello
}
