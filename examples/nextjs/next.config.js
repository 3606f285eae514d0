// Only for use on the server, where spanwise reads its model from node_modules.
export default { serverExternalPackages: ["spanwise"] };
