"""Serves moto's DynamoDB and its streams one request at a time, as its transactions are not thread-safe.

Usage: python serial_moto.py PORT
"""

import logging
import sys
import threading

from moto.server import create_backend_app
from werkzeug.serving import run_simple

dynamodb = create_backend_app("dynamodb")
streams = create_backend_app("dynamodbstreams")
lock = threading.Lock()


def one_at_a_time(environ, start_response):
    target = environ.get("HTTP_X_AMZ_TARGET", "")
    service = streams if target.startswith("DynamoDBStreams") else dynamodb
    with lock:
        return list(service(environ, start_response))


logging.getLogger("werkzeug").setLevel(logging.ERROR)
run_simple("127.0.0.1", int(sys.argv[1]), one_at_a_time, threaded=True)
