"""Joins, walks one metre and prints the snapshot that shows it: walker.py URL VERSION PLAYER TOKEN CA_FILE"""
import json
import sys
from urllib.parse import urlparse

import paho.mqtt.client as mqtt

url, version, player, token, ca_file = urlparse(sys.argv[1]), *sys.argv[2:]


def on_connect(*_):
    client.subscribe(f"world/w/out/{player}/#", qos=2)
    client.publish(f"world/w/in/{player}/cmd", '{"op":"join"}', qos=2)
    client.publish(f"world/w/in/{player}/input", '{"move":[1,0],"hold":5}', qos=2)


def on_message(_client, _userdata, message):
    for entity in json.loads(message.payload).get("entities", []):
        if entity["id"] == f"@{player}" and entity["pos"][0] == 1:
            print(message.payload.decode())
            client.disconnect()


client = mqtt.Client(
    transport="websockets" if url.scheme.startswith("ws") else "tcp",
    protocol=mqtt.MQTTv5 if version == "5" else mqtt.MQTTv311,
)
if url.scheme in ("mqtts", "wss"):
    client.tls_set(ca_file)
client.username_pw_set(player, token)
client.on_connect, client.on_message = on_connect, on_message
client.connect(url.hostname, url.port)
client.loop_forever()
