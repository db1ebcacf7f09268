"""Having the network write a translation anew, with a term that it lacked."""
