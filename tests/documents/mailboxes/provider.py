"""An OAuth provider, on loopback, that vouches for its tokens to Dovecot."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT, SECRET = "triagem", "segredo~do.cliente"


class Provider:
    """Answers for a `Receiver`. It checks the client and PKCE, and spends each code and refresh token."""

    def __init__(self):
        self.reset("")

    def reset(self, user):
        self.user, self.lifetime, self.rotates = user, 3600, True
        self.codes, self.access, self.refresh, self.grants = {}, {}, set(), []

    def consent(self, address):
        """A person agrees. Return where the browser is sent."""
        query, code = dict(parse_qsl(urlsplit(address).query)), secrets.token_urlsafe()
        self.codes[code] = (query["code_challenge"], query["redirect_uri"])
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    def __call__(self, request):
        form = dict(parse_qsl(request.body.decode()))
        answer = self._token(form) if "grant_type" in form else self._vouch(form["token"])
        body = json.dumps(answer).encode()
        request.send_response(400 if "error" in answer else 200)
        request.send_header("Content-Type", "application/json")
        request.send_header("Content-Length", str(len(body)))
        request.end_headers()
        request.wfile.write(body)

    def _vouch(self, token):
        return {"active": token in self.access, "username": self.access.get(token, "")}

    def _token(self, form):
        self.grants.append(grant := form["grant_type"])
        if (form["client_id"], form["client_secret"]) != (CLIENT, SECRET):
            return {"error": "invalid_client", "error_description": f"AADSTS7000215: {form['client_secret']}"}
        if grant == "authorization_code":
            digest = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            if self.codes.pop(form["code"], None) != (digest.decode().rstrip("="), form["redirect_uri"]):
                return {"error": "invalid_grant"}
        if grant == "refresh_token" and form["refresh_token"] not in self.refresh:
            return {"error": "invalid_grant"}
        answer = {
            "access_token": secrets.token_urlsafe(),
            "token_type": "Bearer",
            "expires_in": self.lifetime,
        }
        self.access[answer["access_token"]] = self.user
        if grant == "authorization_code" or (grant == "refresh_token" and self.rotates):
            answer["refresh_token"] = secrets.token_urlsafe()
            self.refresh = {answer["refresh_token"]}
        return answer
