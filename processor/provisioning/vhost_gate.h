/*
 * Closes a vhost to everyone, by a limit of no connections. The broker remembers that through a
 * restart. Sites and roles take it for an outage, and keep what they have to send.
 */
#pragma once

#include "processor/provisioning/management.h"

MUST_USE bool vhost_is_closed(const Management *management, bool *closed, GError **error);
/* Does nothing to one that is open. */
MUST_USE bool vhost_open(const Management *management, GError **error);
/*
 * Connects, closes the vhost, and cuts off the sites. If a role is connected, it fails before
 * it closes anything. After another failure the vhost may be left closed.
 */
Broker *vhost_connect_alone(const Management *management, const char *purpose, GError **error);
