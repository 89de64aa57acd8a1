"""The methods of both clients. Answers are the messages of proto/seealso/v1, which documents them.

Every method takes `timeout`, in seconds, in place of the client's own.
"""
