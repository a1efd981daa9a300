package auth

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// socketID, socketQuery and socketAnswer are laid out as in sock_diag(7).
type socketID struct {
	OwnPort, PeerPort [2]byte
	OwnAddr, PeerAddr [16]byte
	Interface         uint32
	Cookie            uint64
}

type socketQuery struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [6]byte
	ID               socketID
}

type socketAnswer struct {
	Header unix.NlMsghdr
	_      [4]byte
	ID     socketID
	_      [12]byte
	User   uint32
}

const anyCookie = ^uint64(0)

// socketOwner asks the kernel whose socket the client's end of a loopback connection is. Unlike
// /proc/net/tcp, that costs the same however many connections there are.
func socketOwner(client, server netip.AddrPort) (user int, known bool) {
	if !client.IsValid() || !server.IsValid() {
		return 0, false
	}
	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, false
	}
	defer unix.Close(kernel)
	if unix.Sendto(kernel, encodeQuery(client, server), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return 0, false
	}
	// The kernel has answered by the time that the send returns.
	received := make([]byte, 512)
	n, err := unix.Read(kernel, received)
	if err != nil {
		return 0, false
	}
	var answer socketAnswer
	_, err = binary.Decode(received[:n], binary.NativeEndian, &answer)
	return int(answer.User), err == nil && answer.Header.Type == unix.SOCK_DIAG_BY_FAMILY
}

func encodeQuery(client, server netip.AddrPort) []byte {
	query := socketQuery{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, ID: socketID{Cookie: anyCookie}}
	query.Header = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if client.Addr().Unmap().Is4() {
		query.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(query.ID.OwnPort[:], client.Port())
	binary.BigEndian.PutUint16(query.ID.PeerPort[:], server.Port())
	copy(query.ID.OwnAddr[:], client.Addr().Unmap().AsSlice())
	copy(query.ID.PeerAddr[:], server.Addr().Unmap().AsSlice())
	encoded, _ := binary.Append(nil, binary.NativeEndian, query) // Its size is fixed.
	return encoded
}
