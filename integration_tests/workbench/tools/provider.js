// A local OpenID provider for the tests. Any login and password will do, and the login is taken as the address.
// Usage: node provider.js PORT REDIRECT_URI
import Provider from "oidc-provider";

const [port, redirect] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "books", client_secret: "made-up", redirect_uris: [redirect] }],
  pkce: { required: () => true },
  claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["name"] },
  findAccount: (context, login) => ({
    accountId: login,
    claims: () => ({ sub: login, email: login.replace("unverified:", ""), email_verified: !login.startsWith("unverified:") }),
  }),
});
provider.listen(port, "127.0.0.1", () => console.log("listening"));
